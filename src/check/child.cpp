#include "check/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "common/error.h"
#include "common/files.h"
#include "runtime/system.h"

namespace cruller::check {
namespace {

[[noreturn]] void be_child(int answer, const std::function<std::string()>& work) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  try {
    _exit(write_all(answer, work()) ? 0 : 1);
  } catch (const std::exception& error) {
    write_all(answer, error.what());
    _exit(1);
  }
}

/// False if the time ran out first.
bool read_to_end(int descriptor, unsigned seconds, std::string& text) {
  const uint64_t deadline = now_ns() + seconds * uint64_t{1'000'000'000};
  while (now_ns() < deadline) {
    pollfd readable{descriptor, POLLIN, 0};
    if (poll(&readable, 1, 100) <= 0) continue;
    char bytes[16384];
    const ssize_t count = read(descriptor, bytes, sizeof bytes);
    if (count == 0) return true;
    if (count > 0) text.append(bytes, count);
  }
  return false;
}

}  // namespace

Outcome in_child(unsigned seconds, const std::function<std::string()>& work) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) throw Error("cannot make a pipe: ", system_cause());
  const Descriptor reader(ends[0]);
  Descriptor writer(ends[1]);
  const pid_t child = fork();
  if (child < 0) throw Error("cannot start a process: ", system_cause());
  if (child == 0) be_child(writer.get(), work);
  writer = {};

  std::string text;
  if (!read_to_end(reader.get(), seconds, text)) {
    kill(child, SIGKILL);
    // One that is stuck inside i915 may never end.
    for (int tries = 0; tries < 200 && waitpid(child, nullptr, WNOHANG) == 0; ++tries) usleep(10'000);
    return {false, concat("it did not end within ", seconds, " s")};
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) return {false, concat("it crashed: ", strsignal(WTERMSIG(status)))};
  return {WEXITSTATUS(status) == 0, text};
}

}  // namespace cruller::check

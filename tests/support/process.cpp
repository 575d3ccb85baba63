#include "support/process.h"

#include <elf.h>
#include <fcntl.h>
#include <grp.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <stdexcept>
#include <thread>
#include <utility>

namespace cruller::test {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = const_cast<char*>(words[i].c_str());
  return pointers;
}

/// A program for Arm is run by QEMU, as the core that QEMU_CPU names and with the libraries in QEMU_LD_PREFIX.
std::vector<std::string> with_emulator(std::vector<std::string> command) {
  Elf64_Ehdr head{};
  std::ifstream(command[0], std::ios::binary).read(reinterpret_cast<char*>(&head), sizeof head);
  if (getenv("QEMU_CPU") && head.e_machine == EM_AARCH64) command.insert(command.begin(), "qemu-aarch64");
  return command;
}

}  // namespace

Process::Process(const std::vector<std::string>& words, const Launching& how) {
  const std::vector<std::string> command = with_emulator(words);
  std::vector<std::string> variables;
  for (char** variable = environ; *variable && !how.as_stranger; ++variable) {
    const std::string text = *variable;
    if (!text.starts_with("CRULLER_") && !how.environment.contains(text.substr(0, text.find('='))))
      variables.push_back(text);
  }
  for (const auto& [name, value] : how.environment) variables.push_back(std::string(name).append("=").append(value));
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> environment = pointers_to(variables);
  const std::filesystem::path out = streams_.write("out", "");
  const std::filesystem::path err = streams_.write("err", "");

  id_ = fork();
  if (id_ < 0) throw std::runtime_error("cannot fork");
  if (id_ > 0) return;
  dup2(open(out.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), STDOUT_FILENO);
  dup2(open(err.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), STDERR_FILENO);
  if (!how.folder.empty() && chdir(how.folder.c_str()) != 0) _exit(126);
  if (how.as_stranger && geteuid() == 0 && (setgroups(0, nullptr) || setgid(nobody) || setuid(nobody))) _exit(126);
  execvpe(arguments[0], arguments.data(), environment.data());
  _exit(127);
}

Process::~Process() {
  if (!id_) return;
  signal(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
  if (id_) kill(id_, number);
}

void Process::await_message(std::string_view text) const {
  for (int tries = 0; occurrences(read_file(streams_.path() / "err"), text) == 0; ++tries) {
    if (tries == 12'000) throw std::runtime_error("the program only said: " + read_file(streams_.path() / "err"));
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

Ended Process::wait() {
  int status = 0;
  waitpid(std::exchange(id_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(streams_.path() / "out"),
          read_file(streams_.path() / "err")};
}

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; at += part.size()) ++count;
  return count;
}

}  // namespace cruller::test

#include "runtime/build/connection.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <csignal>
#include <cstring>
#include <thread>

#include "common/c_library.h"
#include "common/settings.h"
#include "common/text.h"
#include "common/write_guard.h"

namespace cruller::build {
namespace {

using namespace std::chrono_literals;

constexpr auto time_to_start = 15s;  // Tens of megabytes may have to come from a slow card.
constexpr auto time_to_answer = 2s;

/// The host's signal settings, terminal and descriptors stay its own.
pid_t spawn_worker(const LocalCompiler& compiler, int socket, size_t memory_limit) {
  std::string path = compiler.path;
  posix_spawn_file_actions_t actions;
  int next_descriptor = wire::worker_descriptor + 1;
  Descriptor image;
  if (!compiler.image.empty()) {
    const WriteGuard guard;
    const Descriptor memory(memfd_create("cruller-compiler", MFD_CLOEXEC));
    // Above the numbers that the child's descriptors take.
    if (memory && write_all(memory.get(), compiler.image)) image = Descriptor(fcntl(memory.get(), F_DUPFD_CLOEXEC, 10));
    if (!image) throw Unreachable("cannot unpack the compiler ", compiler.path, ": ", system_cause());
    path = concat("/proc/self/fd/", next_descriptor);
  }
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, socket, wire::worker_descriptor);
  if (image) posix_spawn_file_actions_adddup2(&actions, image.get(), next_descriptor++);
  close_descriptors_from(actions, next_descriptor);
  const bool has_null = access("/dev/null", R_OK | W_OK) == 0;
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (has_null) {
      posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    } else {
      posix_spawn_file_actions_addclose(&actions, stream);
    }
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  std::string name = "cruller-compiler";
  std::string mode = "--worker";
  std::string limit = std::to_string(memory_limit);
  char* const arguments[] = {name.data(), mode.data(), limit.data(), nullptr};
  pid_t process = 0;
  const int problem = posix_spawn(&process, path.c_str(), &actions, &attributes, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  errno = problem;
  if (problem) throw Unreachable("cannot run the compiler ", compiler.path, ": ", system_cause());
  return process;
}

/// A service is given this process's files, and gives it code to run.
void require_trusted_service(int socket, const std::string& path) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
    throw Unreachable("cannot tell who runs the service at ", path, ": ", system_cause());
  }
  if (peer.uid == 0 || peer.uid == geteuid()) return;
  struct stat folder{};
  if (stat(folder_of(path).c_str(), &folder) != 0 || folder.st_uid != peer.uid ||
      (folder.st_mode & (S_IWGRP | S_IWOTH))) {
    throw Unreachable("refusing the service at ", path, ": user ", peer.uid,
                      " runs it, in a folder that is not that user's alone");
  }
}

}  // namespace

std::chrono::milliseconds configured_time_limit() {
  const std::string text = setting(Setting::compile_timeout);
  if (text.empty()) return std::chrono::seconds(limits::compile_seconds);
  constexpr std::pair<std::string_view, double> units[] = {{"", 1},   {"s", 1},    {"sec", 1}, {"seconds", 1},
                                                           {"m", 60}, {"min", 60}, {"h", 3600}};
  const std::optional<Quantity> time = parse_quantity(text);
  for (const auto& [unit, seconds] : units) {
    if (time && time->unit == unit && time->number > 0)
      return std::chrono::seconds(static_cast<int64_t>(std::min(std::ceil(time->number * seconds), 1e9)));
  }
  throw Error("CRULLER_COMPILE_TIMEOUT: '", text, "' is not a time above 0, such as 90, 90s or 5m");
}

sockaddr_un socket_address(const std::string& path) {
  sockaddr_un address{AF_UNIX, {}};
  if (path.size() >= sizeof address.sun_path) {
    throw Unreachable("the socket's path ", path, " is longer than ", sizeof address.sun_path - 1, " bytes");
  }
  path.copy(address.sun_path, path.size());
  return address;
}

Connection::Connection(std::string name, Descriptor socket, pid_t process)
    : name_(std::move(name)), channel_(std::move(socket)), process_(process) {}

Connection::~Connection() { end_process(0ms); }

std::unique_ptr<Connection> Connection::start(const LocalCompiler& compiler, size_t memory_limit) {
  if (!compiler.absence.empty()) throw Unreachable(compiler.absence);
  const auto time_limit = std::min<std::chrono::milliseconds>(time_to_start, configured_time_limit());
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    throw Unreachable("cannot make a socket for the compiler: ", system_cause());
  }
  Descriptor ours(ends[0]);
  const pid_t process = spawn_worker(compiler, Descriptor(ends[1]).get(), memory_limit);
  std::unique_ptr<Connection> connection(new Connection("the compiler " + compiler.path, std::move(ours), process));
  connection->await_hello(time_limit);
  return connection;
}

std::unique_ptr<Connection> Connection::dial(const std::string& socket_path, bool is_only_hope) {
  const sockaddr_un address = socket_address(socket_path);
  Descriptor line(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!line || connect(line.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw Unreachable("cannot reach the service at ", socket_path, ": ", system_cause());
  }
  require_trusted_service(line.get(), socket_path);
  std::unique_ptr<Connection> connection(new Connection("the service at " + socket_path, std::move(line), 0));
  connection->await_hello(is_only_hope ? time_to_start : time_to_answer);
  return connection;
}

void Connection::await_hello(std::chrono::milliseconds time_limit) {
  time_limit_ = time_limit;
  channel_.set_time_limit(time_limit);
  wire::Hello hello;
  try {
    converse([&] {
      const wire::Message message = channel_.receive();
      if (message.tag == wire::Tag::response) throw Unreachable(name_, " refused: ", message.as<wire::Response>().log);
      hello = message.as<wire::Hello>();
    });
  } catch (const Unreachable&) {
    throw;
  } catch (const wire::TimedOut&) {
    throw Unreachable(name_, " timed out: it did not answer within ", time_limit.count() / 1000, " s");
  } catch (const Error& error) {
    throw Unreachable(name_, " does not speak Cruller's protocol: ", error.what());
  }
  if (hello.protocol != wire::version) {
    throw Unreachable(name_, " speaks version ", hello.protocol, " of the protocol, and this runtime version ",
                      wire::version);
  }
  compiler_id_ = std::move(hello.compiler);
}

void Connection::send(const wire::Request& request, std::chrono::milliseconds time_limit) {
  time_limit_ = time_limit;
  channel_.set_time_limit(time_limit);
  converse([&] { channel_.send(request); });
}

wire::Response Connection::await(const wire::FileSource& files) {
  wire::Response response;
  converse([&] { response = channel_.await_response(files); });
  return response;
}

void Connection::converse(const std::function<void()>& step) {
  try {
    step();
  } catch (const wire::Closed&) {
    throw Unreachable(name_, end_process(500ms));
  } catch (const wire::TimedOut&) {
    throw wire::TimedOut(name_, " timed out: it was stopped at the time limit of ", time_limit_.count() / 1000, " s");
  }
}

std::string Connection::end_process(std::chrono::milliseconds grace) {
  const pid_t process = std::exchange(process_, 0);
  if (!process) return " closed the connection";
  // A host may reap every child, or ignore SIGCHLD. Then there is no status, and the number may be another's by now.
  int status = 0;
  pid_t reaped = 0;
  for (; (reaped = waitpid(process, &status, WNOHANG)) == 0 && grace > 0ms; grace -= 1ms)
    std::this_thread::sleep_for(1ms);
  if (reaped == 0) {
    kill(-process, SIGKILL);
    while (waitpid(process, nullptr, 0) < 0 && errno == EINTR) continue;
  }
  if (reaped <= 0) return " crashed or closed its connection";
  if (WIFEXITED(status)) return concat(" exited with status ", WEXITSTATUS(status), " and no answer");
  const std::string_view signal = signal_name(WTERMSIG(status));
  return concat(" crashed with signal ", WTERMSIG(status), signal.empty() ? "" : concat(" (", signal, ")"));
}

}  // namespace cruller::build

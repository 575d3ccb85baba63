#pragma once

#include <sys/types.h>
#include <sys/un.h>

#include <chrono>
#include <memory>
#include <string>

#include "common/limits.h"
#include "common/wire.h"
#include "runtime/build/compiler_search.h"

namespace cruller::build {

/// The compiler could not be reached, or went away. The program is not known to be at fault.
struct Unreachable : Error {
  using Error::Error;
};

/// Throws Error if CRULLER_COMPILE_TIMEOUT is not a number of seconds.
std::chrono::milliseconds configured_time_limit();
/// Throws Unreachable if the path is too long for a socket.
sockaddr_un socket_address(const std::string& path);

/// A line to a compiler that has said hello, good for one compile.
class Connection {
 public:
  /// Starts a process, which ends with the connection. Throws Unreachable.
  static std::unique_ptr<Connection> start(const LocalCompiler& compiler, size_t memory_limit = limits::compile_memory);
  /// Calls `cruller serve`. Throws Unreachable.
  /// With no compiler to fall back on, it waits for as long as systemd may take to start the service.
  static std::unique_ptr<Connection> dial(const std::string& socket_path, bool is_only_hope = false);
  ~Connection();

  const std::string& compiler_id() const { return compiler_id_; }

  void send(const wire::Request& request, std::chrono::milliseconds time_limit);
  /// Both throw Unreachable if the compiler goes away, and Error if it runs out of time or `files` throws.
  wire::Response await(const wire::FileSource& files);

 private:
  Connection(std::string name, Descriptor socket, pid_t process);
  void await_hello(std::chrono::milliseconds time_limit);
  /// Runs one step of the protocol, and says in words how it failed.
  void converse(const std::function<void()>& step);
  /// Kills the process unless it ends within `grace`, and returns words for how it ended by itself.
  std::string end_process(std::chrono::milliseconds grace);

  std::string name_;
  wire::Channel channel_;
  pid_t process_;  ///< 0 for a service, and once the process has been reaped.
  std::string compiler_id_;
  std::chrono::milliseconds time_limit_{};
};

}  // namespace cruller::build

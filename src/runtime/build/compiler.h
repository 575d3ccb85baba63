#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cache/headers.h"
#include "runtime/build/connection.h"

namespace cruller::build {

/// A miss needs a compiler, and none can be started.
struct NoCompiler : Error {
  using Error::Error;
};

struct Compiled {
  wire::Response response;
  std::vector<cache::Lookup> lookups;
  std::string compiler_id;
};

/// Answers the compiler's queries from `headers` until it responds, and notes each look-up.
Compiled await_compile(Connection& connection, cache::Headers& headers);

/// The compiler that the settings choose, for one build: the service if it is up, or else a process of our own.
class Compiler {
 public:
  /// Starts no process.
  Compiler();

  /// Empty if there is no compiler, or only running it would tell.
  const std::string& id() const { return service_ ? service_->compiler_id() : local_.id; }

  bool is_service() const { return service_ != nullptr; }
  bool is_absent() const { return !service_ && !local_.absence.empty(); }

  /// Calls `meanwhile` once the compiler is at work. Throws NoCompiler, or Error if the compiler crashes or hangs.
  Compiled compile(const wire::Request& request, cache::Headers& headers, const std::function<void()>& meanwhile);

 private:
  void drop_service(const Error& cause);

  LocalCompiler local_;
  std::unique_ptr<Connection> service_;
  std::string service_problem_;
  std::unique_ptr<Connection> process_;  ///< Kept, so that the caller stores the result while the process winds up.
};

}  // namespace cruller::build

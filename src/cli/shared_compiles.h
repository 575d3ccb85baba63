#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>

#include "cli/commands.h"
#include "runtime/build/compiler.h"

namespace cruller::cli {

/// The service's compiles. Each runs in a worker process, and serves every client that asks the same at about the
/// same time and has the same headers.
class SharedCompiles {
 public:
  struct Limits {
    unsigned workers;
    std::chrono::seconds time;
    size_t memory;
  };

  explicit SharedCompiles(const Limits& limits) : limits_(limits) {}

  struct Outcome {
    wire::Response response;
    bool shared;  ///< Another client's compile made it.
  };

  /// `headers` are the client's. What they throw passes through; any failure of the worker is in the response.
  Outcome compile(const build::LocalCompiler& compiler, const wire::Request& request, cache::Headers& headers);

 private:
  struct Flight {
    Digest key{};
    bool landed = false;
    std::optional<build::Compiled> result;  ///< Nothing if its own client went away.
    std::chrono::steady_clock::time_point time;
  };

  build::Compiled run_worker(const build::LocalCompiler& compiler, const wire::Request& request,
                             cache::Headers& headers);
  void land(const std::shared_ptr<Flight>& flight, std::optional<build::Compiled> result);
  void forget_old_flights();

  const Limits limits_;
  unsigned busy_workers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Flight>> flights_;
};

/// Throws UsageError if one makes no sense.
SharedCompiles::Limits compile_limits(const Arguments& arguments);

}  // namespace cruller::cli

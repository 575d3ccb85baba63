#pragma once

#include <cruller/cruller.h>

#include <catch2/catch.hpp>
#include <chrono>
#include <fstream>
#include <mutex>
#include <thread>

#include "support/opencl.h"
#include "support/process.h"

namespace cruller::test {

/// Settings of a test's own, with an empty cache, and what CRULLER_LOG=variants says meanwhile.
class Stage {
 public:
  Stage() {
    setenv("CRULLER_DEVICE", "cpu,sim:skl", 0);
    cruller_set("CRULLER_CACHE_DIR", (dir.path() / "cache").c_str());
    cruller_set("CRULLER_SPECIALISE", "always");
    cruller_set("CRULLER_LOG", "variants");
    cruller_set_log_sink(hear, nullptr);
    const std::lock_guard lock(mutex_);
    said_.clear();
  }
  ~Stage() {
    await_background();
    for (const char* name :
         {"CRULLER_CACHE_DIR", "CRULLER_SPECIALISE", "CRULLER_LOG", "CRULLER_COMPILER", "CRULLER_BUNDLES"})
      cruller_set(name, nullptr);
  }

  static std::string said() {
    const std::lock_guard lock(mutex_);
    return said_;
  }

  /// Until every variant that has been asked for is there, or has failed.
  static void await_background() {
    while (has_background_thread()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }

  /// Launches a kernel whose arguments are set, waits, and says whether it ran as a variant.
  static bool launch(const Session& cl, cl_kernel kernel, const Grid& grid) {
    cl_event handle = nullptr;
    check(cl.enqueue(kernel, grid, &handle));
    const Event event = own(handle);
    check(clFinish(cl.queue));
    cruller_counters counters{};
    check(cruller_get_counters(event, &counters, sizeof counters));
    return counters.variant != 0;
  }

  /// Launches it often enough for CRULLER_SPECIALISE=always, and says whether it then runs as a variant.
  static bool rehearse(const Session& cl, cl_kernel kernel, const Grid& grid) {
    for (int i = 0; i < 2; ++i) launch(cl, kernel, grid);
    await_background();
    return launch(cl, kernel, grid);
  }

  const TempDir dir;

 private:
  static void hear(const char*, const char* line, void*) {
    const std::lock_guard lock(mutex_);
    said_.append(line).append("\n");
  }

  static bool has_background_thread() {
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
      std::string name;
      if (std::getline(std::ifstream(task.path() / "comm"), name) && name == "cruller-variant") return true;
    }
    return false;
  }

  static inline std::mutex mutex_;
  static inline std::string said_;
};

}  // namespace cruller::test

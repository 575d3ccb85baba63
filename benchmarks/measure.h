#pragma once

#include <functional>

#include "support/folders.h"
#include "support/workload.h"

namespace cruller::bench {

struct Measurement {
  std::string failure;
  double seconds = 0;
  test::Workload::Outputs outputs;

  void fields(auto& f) { f(failure, seconds, outputs); }
};

struct Driver {
  /// From an argument of the form NAME=FILE.icd.
  explicit Driver(const std::string& argument);

  /// Runs `measure` in a process that has no other OpenCL driver.
  Measurement run(const std::function<Measurement()>& measure) const;

  std::string name;
  std::shared_ptr<test::TempDir> vendors;  ///< A folder is the one form that every ICD loader takes.
};

double seconds_of(const std::function<void()>& work);
/// For one command: the best of the batches, each about 4 ms long, that fit in 0.3 s.
double best_seconds(const test::Session& session, const std::function<void()>& enqueue);

/// The outputs are those of the first launch.
Measurement measure_workload(const test::Workload& workload, bool is_timed);

/// The body of `main`: gives `run` the arguments, and prints what it throws.
int run_benchmark(int argc, char** argv, int (*run)(const std::vector<std::string>& arguments));

}  // namespace cruller::bench

// The test that a GPU's owner runs, as `cruller doctor --gpu-test` or cruller-gen-check.
#pragma once

#include <string>
#include <vector>

#include "check/report.h"

namespace cruller::check {

struct Plan {
  std::string chip;                ///< The simulator's name for it, or empty for this machine's GPU.
  std::vector<std::string> steps;  ///< All of them, if it is empty.
  unsigned seconds = 30;           ///< For each step.
  std::string report_path;
  bool prints = true;

  /// Of the device that CRULLER_DEVICE names.
  static Plan from_settings();
  /// The steps that a report's GPU failed, on the simulator.
  static Plan to_replay(const std::vector<Line>& report);
};

struct Result {
  bool passed;
  std::vector<Line> report;
};

/// The process must have no other thread. Throws Error if there is no GPU to test, or no such step.
Result run_check(const Plan& plan);

}  // namespace cruller::check

#pragma once

#include <functional>

#include "support/workload.h"

namespace cruller::bench {

struct Measurement {
  std::string failure;
  double seconds = 0;  ///< The best of the timed rounds, for one launch.
  test::Workload::Outputs outputs;

  void fields(auto& f) { f(failure, seconds, outputs); }
};

Measurement measure_workload(const test::Workload& workload, bool is_timed);
/// Copies a 960x540 image of 16-bit pixels, made from padded rows, to a buffer, and checks every pixel.
Measurement measure_image_copy();

/// Runs `measure` in a process whose only OpenCL driver is the one that the file `icd` names.
Measurement with_driver(const std::string& icd, const std::function<Measurement()>& measure);

}  // namespace cruller::bench

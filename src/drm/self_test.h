// Runs kernels/built_in/self_test.cl on a GPU, and checks its results on the host.
#pragma once

#include <string>
#include <vector>

#include "runtime/device.h"

namespace cruller::drm {

struct Finding {
  std::string check;
  std::string fault;  ///< Empty if it passed.
};

/// Runs each of the self-test's kernels over each count of work-items, which are multiples of 64, with a time limit.
/// It stops at a failure that may have been a hang.
std::vector<Finding> run_self_test(Device& device, std::span<const size_t> sizes);

}  // namespace cruller::drm

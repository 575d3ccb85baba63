#pragma once

#include "jit/manager/job.h"

namespace cruller::jit {

/// For `-cruller-check-bounds`, on kernels whose calls are inlined. An access outside its buffer or variable is
/// reported (common/kernel_requests.h) and left out, and reads as 0. A pointer that came from memory or from an integer
/// is not followed.
void check_bounds(Job& job);

}  // namespace cruller::jit

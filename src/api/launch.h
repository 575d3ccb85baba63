// Enqueueing kernels.
#pragma once

#include "api/kernel.h"

namespace cruller::api {

/// The range of clEnqueueNDRangeKernel, as the host gave it.
struct GivenRange {
  cl_uint dimensions;
  const size_t* offset;
  const size_t* global;
  const size_t* group;
};

/// A launch of the kernel's general binary, with its arguments as they are now. Its range may be empty.
Launch checked_launch(const ClDevice& device, const Kernel& kernel, const GivenRange& given);

}  // namespace cruller::api

// The one built-in kernel, block_motion_estimate_intel, and the accelerators that steer it (cl_intel_accelerator and
// cl_intel_motion_estimation).
#pragma once

#include "api/context.h"

namespace cruller::api {

std::vector<cl_name_version> built_in_kernels(const Device& device);

class Accelerator : public Counted, public _cl_accelerator_intel {
 public:
  Accelerator(Context& context, const cl_motion_estimation_desc_intel& modes);

  /// The value of the kernel's first argument.
  const cl_motion_estimation_desc_intel& modes() const { return modes_; }
  Answer query(cl_accelerator_info_intel name) const;

 private:
  cl_motion_estimation_desc_intel modes_;
};

/// Checks a launch of the kernel over a region of pixels, and returns its range of work-items.
Range motion_range(const Launch& launch, const Range& region);

}  // namespace cruller::api

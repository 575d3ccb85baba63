#pragma once

#include "api/context.h"

namespace cruller::api {

class Sampler : public Counted, public _cl_sampler {
 public:
  Sampler(Context& context, cl_ulong normalized, cl_ulong addressing, cl_ulong filter,
          Properties<cl_sampler_properties> list);

  /// The CLK_* bits of OpenCL C.
  uint64_t bits() const {
    return uint64_t{normalized_} | (addressing_ - CL_ADDRESS_NONE) << 1 | (filter_ == CL_FILTER_NEAREST ? 0x10 : 0x20);
  }
  Answer query(cl_sampler_info name) const;

 private:
  bool normalized_;
  cl_addressing_mode addressing_;
  cl_filter_mode filter_;
  Properties<cl_sampler_properties> list_;
};

}  // namespace cruller::api

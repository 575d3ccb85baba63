#include "cuda/card.h"

namespace cruller::cuda {

Card::Card(int ordinal) {
  check(driver().cuDeviceGet(&handle_, ordinal), "be opened");
  architecture_ = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                  attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  multiprocessors_ = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  texture_limits_.alignment = attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT);
  texture_limits_.pitch_alignment = attribute(CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT);
  texture_limits_.pitch = attribute(CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH);
}

int Card::attribute(int which) const {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, which, handle_), "describe itself");
  return value;
}

CUcontext Card::context() const {
  if (CUcontext made = context_.load(std::memory_order_acquire)) return made;
  const std::lock_guard lock(mutex_);
  CUcontext made = context_;
  if (!made) check(driver().cuDevicePrimaryCtxRetain(&made, handle_), "make a context");
  return context_ = made;
}

}  // namespace cruller::cuda

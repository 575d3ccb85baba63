#include "cuda/card.h"

namespace cruller::cuda {

Card::Card(int ordinal) {
  check(driver().cuDeviceGet(&handle_, ordinal), "be opened");
  architecture_ = attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                  attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  multiprocessors_ = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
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

CardMemory::CardMemory(const Card& card, std::byte* host, size_t size) : card_(card), host_(host) {
  constexpr size_t slack = 4096;  // Programs written for GPUs run a little past their buffers.
  const Current current(card.context());
  check(driver().cuMemAlloc(&address_, size + slack), "allocate memory");
}

CardMemory::~CardMemory() {
  const Current current(card_.context());
  driver().cuMemFree(address_);
}

// Queues have streams that do not wait for the default one, so these hold up no other work.
void CardMemory::upload(size_t offset, size_t size) {
  const Current current(card_.context());
  check(driver().cuMemcpyHtoDAsync(address_ + offset, host_ + offset, size, nullptr), "take a copy of memory");
  check(driver().cuStreamSynchronize(nullptr), "take a copy of memory");
}

void CardMemory::download(size_t offset, size_t size) {
  const Current current(card_.context());
  check(driver().cuMemcpyDtoHAsync(host_ + offset, address_ + offset, size, nullptr), "give back its memory");
  check(driver().cuStreamSynchronize(nullptr), "give back its memory");
}

}  // namespace cruller::cuda

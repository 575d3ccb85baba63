#pragma once

#include <mutex>

#include "cuda/driver.h"
#include "runtime/memory.h"

namespace cruller::cuda {

/// One GPU.
class Card {
 public:
  explicit Card(int ordinal);

  CUdevice handle() const { return handle_; }
  int attribute(int which) const;
  int architecture() const { return architecture_; }  ///< 86 for compute capability 8.6.
  int multiprocessors() const { return multiprocessors_; }
  /// Made on the first call, which takes a few tenths of a second.
  CUcontext context() const;

 private:
  CUdevice handle_ = 0;
  int architecture_ = 0, multiprocessors_ = 0;
  mutable std::mutex mutex_;
  mutable std::atomic<CUcontext> context_ = nullptr;
};

/// A copy, in the card's memory, of bytes that the host has at `host`.
class CardMemory : public DeviceMemory {
 public:
  CardMemory(const Card& card, std::byte* host, size_t size);
  ~CardMemory() override;

  CUdeviceptr address() const { return address_; }
  void upload(size_t offset, size_t size) override;
  void download(size_t offset, size_t size) override;

 private:
  const Card& card_;
  std::byte* host_;
  CUdeviceptr address_ = 0;
};

}  // namespace cruller::cuda

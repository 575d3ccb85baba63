#pragma once

#include "cuda/textures.h"
#include "runtime/memory.h"

namespace cruller::cuda {

/// A copy, in the card's memory, of bytes that the host has at `host`.
class CardMemory : public DeviceMemory {
 public:
  CardMemory(const Card& card, std::byte* host, size_t size);
  ~CardMemory() override;

  CUdeviceptr address() const { return address_; }
  Textures& textures() { return textures_; }
  void upload(size_t offset, size_t size) override { move(Direction::to_card, offset, size); }
  void download(size_t offset, size_t size) override { move(Direction::to_host, offset, size); }

 private:
  void move(Direction direction, size_t offset, size_t size);

  const Card& card_;
  std::byte* host_;
  CUdeviceptr address_ = 0;
  Textures textures_;
};

}  // namespace cruller::cuda

#include "cuda/card_memory.h"

namespace cruller::cuda {

CardMemory::CardMemory(const Card& card, std::byte* host, size_t size) : card_(card), host_(host) {
  constexpr size_t slack = 4096;  // Programs written for GPUs run a little past their buffers.
  const Current current(card.context());
  check(driver().cuMemAlloc(&address_, size + slack), "allocate memory");
}

CardMemory::~CardMemory() {
  const Current current(card_.context());
  textures_.clear();
  driver().cuMemFree(address_);
}

// Queues have streams that do not wait for the default one, so this holds up no other work.
void CardMemory::move(Direction direction, size_t offset, size_t size) {
  const Current current(card_.context());
  card_.staging().move({direction, host_ + offset, size, address_ + offset, size, size, 1}, nullptr);
  check(driver().cuStreamSynchronize(nullptr), "copy memory");
}

}  // namespace cruller::cuda

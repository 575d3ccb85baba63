#include <llvm/Analysis/VectorUtils.h>

#include "jit/cpu/vectorise/addresses.h"
#include "jit/cpu/vectorise/prefetches.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// If the lanes fill the span with no gap, in whatever order: the shuffle that puts their elements in memory's order.
std::optional<SmallVector<int>> memory_order(const Pattern& pattern, unsigned count) {
  if (pattern.span() != pattern.size * pattern.offsets.size()) return {};
  SmallVector<int> indices(pattern.offsets.size() * count, -1);
  for (const auto& [lane, offset] : enumerate(pattern.offsets)) {
    if (offset % pattern.size != 0) return {};
    for (unsigned i = 0; i < count; ++i) indices[offset / pattern.size * count + i] = lane * count + i;
  }
  return is_contained(indices, -1) ? std::nullopt : std::optional(indices);
}

void store_each(Packet& packet, Value* vector, Value* pointer, uint64_t size) {
  IRBuilder<>& builder = packet.builder;
  if (element_count(vector->getType()) > packet.lanes && size <= 8 && isPowerOf2_64(size)) {
    vector = builder.CreateBitCast(vector, packet.widen(builder.getIntNTy(size * 8)));
  }
  const unsigned count = element_count(vector->getType()) / packet.lanes;
  for_each_address(packet, pointer, [&](unsigned lane, Value* address) {
    Value* value = count == 1 ? builder.CreateExtractElement(vector, lane)
                              : builder.CreateShuffleVector(vector, createSequentialMask(lane * count, count, 0));
    builder.CreateAlignedStore(value, address, Align(1));
  });
}

/// With AVX-512, lanes that lie close together are spread out and stored under a mask, which skips the gaps.
bool store_spread(Packet& packet, Value* vector, const Pattern& pattern) {
  const unsigned count = element_count(vector->getType()) / packet.lanes;
  const int64_t element_size = pattern.size / count;
  auto is_between = [&](int64_t offset) { return offset % element_size != 0; };
  if (!packet.isa.has(Feature::mask_registers) || pattern.span() > 4 * packet.lanes * pattern.size ||
      any_of(pattern.offsets, is_between))
    return false;
  SmallVector<int, 128> elements(PowerOf2Ceil(pattern.span() / element_size), -1),
      owners(elements.size(), packet.lanes);
  for (const auto& [lane, offset] : enumerate(pattern.offsets)) {
    for (unsigned i = 0; i < count; ++i) {
      if (std::exchange(elements[offset / element_size + i], lane * count + i) != -1) return false;
      owners[offset / element_size + i] = lane;
    }
  }
  IRBuilder<>& builder = packet.builder;
  Value* active = packet.active(packet.mask);
  builder.CreateMaskedStore(builder.CreateShuffleVector(vector, elements), pattern.base, Align(1),
                            builder.CreateShuffleVector(active, Constant::getNullValue(active->getType()), owners));
  return true;
}

void store_active(Packet& packet, Value* vector, const Pattern& pattern) {
  IRBuilder<>& builder = packet.builder;
  if (pattern.is_contiguous() && can_mask(packet, pattern.size) && !vector->getType()->isPtrOrPtrVectorTy()) {
    Value* mask = element_mask(packet, pattern.size);
    Type* type = mask->getType()->getWithNewBitWidth(pattern.size * 8 * packet.lanes / element_count(mask->getType()));
    builder.CreateMaskedStore(builder.CreateBitCast(vector, type), pattern.base, Align(1), mask);
    return;
  }
  AllocaInst* copy = packet.temporary(vector->getType());
  packet.spill(vector, copy);
  copy_active_lanes(packet, pattern.base, pattern.offsets, copy, Shape::strided(packet.lanes, pattern.size).offsets,
                    pattern.size);
}

void store_pattern(Packet& packet, Value* vector, Value* pointer, const Pattern& pattern) {
  IRBuilder<>& builder = packet.builder;
  const auto order = memory_order(pattern, element_count(vector->getType()) / packet.lanes);
  auto store_all = [&]() -> Value* {
    builder.CreateAlignedStore(builder.CreateShuffleVector(vector, *order), pattern.base, Align(1));
    return nullptr;
  };
  auto store_some = [&]() -> Value* {
    store_active(packet, vector, pattern);
    return nullptr;
  };
  ++packet.remarks[!order ? "store with gaps" : packet.mask ? "masked store" : "contiguous store"];
  if (!packet.mask && order) {
    store_all();
  } else if (!packet.mask) {
    if (!store_spread(packet, vector, pattern)) store_each(packet, vector, pointer, pattern.size);
  } else if (pattern.is_contiguous() && owns_whole_span(packet, pointer, pattern)) {
    Value* old = builder.CreateAlignedLoad(vector->getType(), pattern.base, Align(1));
    builder.CreateAlignedStore(packet.blend(packet.active(packet.mask), vector, old), pattern.base, Align(1));
  } else if (order && !(pattern.is_contiguous() && packet.isa.has(Feature::mask_registers))) {
    packet.choose(packet.all(packet.mask), store_all, store_some);
  } else if (packet.may_be_partial || pattern.is_contiguous() || !store_spread(packet, vector, pattern)) {
    store_some();
  }
}

}  // namespace

void widen_store(Packet& packet, StoreInst& store) {
  if (needs_own_access(packet, store)) return run_lane_by_lane(packet, store);
  Value* pointer = store.getPointerOperand();
  Value* vector = packet.vector(store.getValueOperand());
  const uint64_t size = packet.layout.getTypeStoreSize(store.getValueOperand()->getType());
  prefetch_columns(packet, store);
  if (const auto pattern = known_pattern(packet, pointer, size)) {
    prefetch_stream(packet, store, *pattern);
    return store_pattern(packet, vector, pointer, *pattern);
  }

  auto scatter = [&]() -> Value* {
    packet.mask ? run_lane_by_lane(packet, store) : store_each(packet, vector, pointer, size);
    return nullptr;
  };
  auto is_contiguous = [&](const Offsets& offsets) { return offsets == Shape::strided(packet.lanes, size).offsets; };
  if (const auto guess = guess_pattern(packet, pointer, size, is_contiguous)) {
    packet.choose(
        guess->holds,
        [&]() -> Value* {
          store_pattern(packet, vector, pointer, guess->pattern);
          return nullptr;
        },
        scatter);
    return;
  }
  if (!packet.mask) ++packet.remarks["scatter"];
  scatter();
}

}  // namespace cruller::jit

#include <llvm/Analysis/VectorUtils.h>

#include "jit/cpu/vectorise/addresses.h"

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
  for (const auto& [lane, address] : enumerate(lane_addresses(packet, pointer))) {
    Value* value = count == 1 ? builder.CreateExtractElement(vector, lane)
                              : builder.CreateShuffleVector(vector, createSequentialMask(lane * count, count, 0));
    builder.CreateAlignedStore(value, address, Align(1));
  }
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
  builder.CreateAlignedStore(vector, copy, copy->getAlign());
  copy_active_lanes(packet, pattern.base, pattern.offsets, copy, Shape::strided(packet.lanes, pattern.size).offsets,
                    pattern.size);
}

}  // namespace

void widen_store(Packet& packet, StoreInst& store) {
  IRBuilder<>& builder = packet.builder;
  Value* pointer = store.getPointerOperand();
  Type* type = store.getValueOperand()->getType();
  if (needs_own_access(packet, store)) return run_lane_by_lane(packet, store);
  const uint64_t size = packet.layout.getTypeStoreSize(type);
  const std::optional<Pattern> pattern = known_pattern(packet, pointer, size);
  if (!pattern && packet.mask) return run_lane_by_lane(packet, store);

  Value* vector = packet.vector(store.getValueOperand());
  const auto order = pattern ? memory_order(*pattern, element_count(type)) : std::nullopt;
  ++packet.remarks[order ? (packet.mask ? "masked store" : "contiguous store") : "scatter"];
  auto store_all = [&]() -> Value* {
    builder.CreateAlignedStore(builder.CreateShuffleVector(vector, *order), pattern->base, Align(1));
    return nullptr;
  };
  auto store_some = [&]() -> Value* {
    store_active(packet, vector, *pattern);
    return nullptr;
  };
  if (!packet.mask) {
    order ? void(store_all()) : store_each(packet, vector, pointer, size);
  } else if (pattern->is_contiguous() && owns_whole_span(packet, pointer, *pattern)) {
    Value* old = builder.CreateAlignedLoad(vector->getType(), pattern->base, Align(1));
    builder.CreateAlignedStore(packet.blend(packet.active(packet.mask), vector, old), pattern->base, Align(1));
  } else if (order && !(pattern->is_contiguous() && packet.options.isa.has_avx512())) {
    packet.choose(packet.all(packet.mask), store_all, store_some);
  } else {
    store_some();
  }
}

}  // namespace cruller::jit

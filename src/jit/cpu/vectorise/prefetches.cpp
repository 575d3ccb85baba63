#include "jit/cpu/vectorise/prefetches.h"

#include "jit/cpu/primitives/names.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/item.h"

namespace cruller::jit {
namespace {

using namespace llvm;

enum class Into { second_cache = 2, first_cache = 3 };

void prefetch(IRBuilder<>& builder, Value* address, Into cache = Into::first_cache) {
  Value *to_read = builder.getInt32(0), *locality = builder.getInt32(static_cast<int>(cache)),
        *as_data = builder.getInt32(1);
  address = builder.CreateAddrSpaceCast(address, builder.getPtrTy());
  builder.CreateIntrinsic(Intrinsic::prefetch, address->getType(), {address, to_read, locality, as_data});
}

/// It steps as it did from the last round to this one.
void prefetch_for_later_round(Packet& packet, Value* start) {
  constexpr unsigned rounds_ahead = 8;
  IRBuilder<>& builder = packet.builder;
  Value* address = builder.CreatePtrToInt(start, builder.getInt64Ty());
  AllocaInst* previous = packet.temporary(address->getType());
  IRBuilder<>(previous->getParent(), std::next(previous->getIterator())).CreateStore(builder.getInt64(0), previous);
  Value* step = builder.CreateSub(address, builder.CreateLoad(address->getType(), previous));
  builder.CreateStore(address, previous);
  prefetch(builder, builder.CreatePtrAdd(start, builder.CreateMul(step, builder.getInt64(rounds_ahead))));
}

void prefetch_for_later_packet(IRBuilder<>& builder, const Pattern& pattern) {
  constexpr uint64_t packets_ahead = 4, line_size = 64;
  for (uint64_t at = 0; at < pattern.span(); at += line_size)
    prefetch(builder, builder.CreatePtrAdd(pattern.base, builder.getInt64(packets_ahead * pattern.span() + at)));
}

}  // namespace

void prefetch_stream(Packet& packet, Instruction& access, const Pattern& pattern) {
  if (packet.may_be_partial || getLoadStoreAddressSpace(&access) != global_space) return;
  if (const Loop* loop = packet.shapes.structure().loops().getLoopFor(access.getParent())) {
    auto updates = [](BasicBlock* block) { return any_of(*block, IsaPred<AtomicRMWInst>); };
    if (isa<LoadInst>(access) && loop->isInnermost() &&
        (access.hasMetadata(striding_mark) || any_of(loop->blocks(), updates)))
      prefetch_for_later_round(packet, pattern.base);
  } else if (packet.has_many_gathers && pattern.is_contiguous()) {
    ++packet.remarks["prefetch for a later packet"];
    prefetch_for_later_packet(packet.builder, pattern);
  }
}

void prefetch_columns(Packet& packet, Instruction& access) {
  const auto indexed =
      access.hasMetadata(transposing_mark) ? as_indexed(packet, getLoadStorePointerOperand(&access)) : std::nullopt;
  if (!indexed) return;
  ++packet.remarks["prefetch of the next columns"];
  IRBuilder<>& builder = packet.builder;
  Value* first = builder.CreateExtractElement(indexed->indices, uint64_t{0});
  Value* stride = builder.CreateSub(builder.CreateExtractElement(indexed->indices, 1), first);
  Value* lane = builder.CreateAnd(packet.first(param(packet.region, Param::global_id, 1)), packet.lanes - 1);
  Value* column = builder.CreateAdd(lane, builder.getInt32(2 * packet.lanes));
  // In the first cache, they might evict the columns that are in use.
  prefetch(builder, indexed->address(builder, builder.CreateAdd(first, builder.CreateMul(stride, column))),
           Into::second_cache);
}

}  // namespace cruller::jit

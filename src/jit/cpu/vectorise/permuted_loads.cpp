#include "jit/cpu/vectorise/permuted_loads.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include "jit/analysis/linear_sums.h"
#include "jit/cpu/vectorise/addresses.h"
#include "jit/cpu/vectorise/elements.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr unsigned table_size = 256;

/// The value below 256 that `address` adds to something uniform, if it is such a sum.
Value* byte_index_in(Packet& packet, Value* address) {
  if (address->getType()->isIntegerTy() && computeKnownBits(address, packet.layout).countMaxActiveBits() <= 8)
    return address;
  auto* instruction = cast<Instruction>(address);
  if (isa<SExtInst, ZExtInst>(address) && instruction->getOperand(0)->getType()->isIntegerTy(32))
    return byte_index_in(packet, instruction->getOperand(0));
  const bool is_wide = address->getType()->isPointerTy() || address->getType()->getScalarSizeInBits() >= 32;
  auto sum = is_wide ? linear_sum(*instruction) : std::nullopt;
  if (!sum) return nullptr;
  erase_if(sum->terms, [&](const auto& term) { return packet.shapes.is_uniform(term.first); });
  return sum->terms.size() == 1 && sum->terms[0].second == 1 ? byte_index_in(packet, sum->terms[0].first) : nullptr;
}

bool depends_on_data(Packet& packet, Value* address) {
  SmallPtrSet<Value*, 32> seen;
  for (SmallVector<Value*> pending = {address}; !pending.empty();) {
    Value* value = pending.pop_back_val();
    if (packet.shapes.of(value).kind != Shape::varying || !seen.insert(value).second) continue;
    if (cast<Instruction>(value)->mayReadFromMemory() || seen.size() > 100) return true;
    append_range(pending, cast<User>(value)->operands());
  }
  return false;
}

Value* look_up(Packet& packet, const Indexed& indexed, Value* index, function_ref<Value*()> fallback) {
  IRBuilder<>& builder = packet.builder;
  Value* indices = packet.settled(builder.CreateZExtOrTrunc(packet.vector(index), packet.widen(builder.getInt8Ty())));
  // Only an active lane's index is sure to be below 256.
  Value* tables = builder.CreateSub(indexed.indices, builder.CreateZExt(indices, indexed.indices->getType()));
  Value* table = indexed.address(builder, packet.first_active(tables));
  ++packet.remarks["look-up in a table that is held in registers"];
  return packet.choose(
      lies_in_one_page(builder, table, table_size), [&] { return packet.isa.look_up_bytes(builder, table, indices); },
      fallback);
}

/// Each register's lanes are looked for in a window that starts at the lower of its first and last.
Value* load_from_windows(Packet& packet, LoadInst& load, const Indexed& indexed, function_ref<Value*()> fallback) {
  IRBuilder<>& builder = packet.builder;
  const unsigned width = std::min(packet.isa.words(), packet.lanes), window_size = width * 8;
  const unsigned size = packet.layout.getTypeStoreSize(load.getType());
  Value* holds = builder.getTrue();
  SmallVector<Value*> bases;
  Value* offsets = by_register(packet, indexed.indices, [&](SmallVector<Value*>& part) {
    Value* lowest = builder.CreateBinaryIntrinsic(Intrinsic::smin, builder.CreateExtractElement(part[0], uint64_t{0}),
                                                  builder.CreateExtractElement(part[0], width - 1));
    bases.push_back(indexed.address(builder, lowest));
    holds = builder.CreateAnd(lies_in_one_page(builder, bases.back(), window_size), holds);
    return builder.CreateSub(part[0], builder.CreateVectorSplat(width, lowest));
  });
  Value* is_inside =
      builder.CreateICmpULE(offsets, ConstantInt::get(offsets->getType(), (window_size - size) / indexed.scale));
  holds = builder.CreateAnd(packet.all(builder.CreateSExt(is_inside, packet.full_mask()->getType())), holds);
  // An inactive lane's window might be in no buffer at all.
  if (packet.mask) holds = builder.CreateAnd(packet.all(packet.mask), holds);
  ++packet.remarks["load that is a permutation if a check passes"];

  Value* loaded = packet.choose(
      holds,
      [&] {
        const auto pick = [&](Value* numbers) {
          auto* base = bases.begin();
          return by_register(packet, numbers, [&](SmallVector<Value*>& part) {
            Value* low = load_at(builder, part[0]->getType(), *base, 0);
            return packet.isa.pick_words(builder, low, load_at(builder, part[0]->getType(), *base++, width * 4),
                                         part[0]);
          });
        };
        Type* type = offsets->getType();
        Value* bytes = builder.CreateShl(offsets, Log2_64(indexed.scale));
        Value* numbers = indexed.scale == 4 ? offsets : builder.CreateLShr(bytes, 2);
        Value* words = pick(numbers);
        Value* shifts = builder.CreateShl(builder.CreateAnd(bytes, 3), 3);
        if (size > indexed.scale) {
          // It may run on into the next word. If that is past the window, it does not.
          Value* next = pick(builder.CreateAdd(numbers, ConstantInt::get(type, 1)));
          words = builder.CreateIntrinsic(Intrinsic::fshr, type, {next, words, shifts});
        } else if (indexed.scale < 4) {
          words = builder.CreateLShr(words, shifts);
        }
        if (size == 3) return builder.CreateBitCast(words, FixedVectorType::get(builder.getInt8Ty(), packet.lanes * 4));
        return builder.CreateBitCast(builder.CreateTrunc(words, packet.widen(builder.getIntNTy(size * 8))),
                                     packet.widen(load.getType()));
      },
      [&] { return size == 3 ? pad_threes(packet, fallback()) : fallback(); });
  return size == 3 ? drop_fourths(packet, loaded) : loaded;
}

}  // namespace

Value* load_by_permuting(Packet& packet, LoadInst& load, function_ref<Value*()> fallback) {
  Value* pointer = load.getPointerOperand();
  const unsigned size = packet.layout.getTypeStoreSize(load.getType());
  const bool may_look_up = load.getType()->isIntegerTy(8) && packet.isa.looks_up_bytes(packet.lanes);
  const bool may_permute =
      size <= 4 && packet.isa.has(Feature::word_permutations) &&
      (size != 3 || (load.getType()->isIntOrIntVectorTy(8) && packet.isa.has(Feature::mask_registers)));
  if (!(may_look_up || may_permute) || packet.shapes.of(pointer).kind != Shape::varying) return nullptr;
  const std::optional<Indexed> indexed = as_indexed(packet, pointer);
  if (!indexed) return nullptr;
  if (Value* index = may_look_up && indexed->scale == 1 ? byte_index_in(packet, pointer) : nullptr)
    return look_up(packet, *indexed, index, fallback);
  return !may_permute || depends_on_data(packet, pointer) ? nullptr
                                                          : load_from_windows(packet, load, *indexed, fallback);
}

}  // namespace cruller::jit

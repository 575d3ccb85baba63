#include "jit/cpu/vectorise/permuted_loads.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Support/KnownBits.h>

#include "jit/cpu/vectorise/addresses.h"
#include "jit/cpu/vectorise/elements.h"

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
  auto terms = address->getType()->isPointerTy() || address->getType()->getScalarSizeInBits() >= 32
                   ? linear_terms(*instruction)
                   : std::nullopt;
  if (!terms) return nullptr;
  erase_if(*terms, [&](const auto& term) { return packet.shapes.is_uniform(term.first); });
  return terms->size() == 1 && terms->front().second == 1 ? byte_index_in(packet, terms->front().first) : nullptr;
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

Value* load_at(IRBuilder<>& builder, Type* type, Value* base, uint64_t offset) {
  return builder.CreateAlignedLoad(type, builder.CreatePtrAdd(base, builder.getInt64(offset)), Align(1));
}

/// The table is 128 words of 16 bits, of which one instruction picks among 64.
Value* look_up_by_words(Packet& packet, Value* table, Value* indices) {
  IRBuilder<>& builder = packet.builder;
  Type* words = FixedVectorType::get(builder.getInt16Ty(), 32);
  Value* wide = builder.CreateZExt(
      builder.CreateShuffleVector(indices, createSequentialMask(0, packet.lanes, 32 - packet.lanes)), words);
  auto pick = [&](unsigned from) {
    return builder.CreateIntrinsic(
        Intrinsic::x86_avx512_vpermi2var_hi_512, {},
        {load_at(builder, words, table, from), builder.CreateLShr(wide, 1), load_at(builder, words, table, from + 64)});
  };
  Value* low = pick(0);
  Value* pair = builder.CreateSelect(builder.CreateICmpUGT(wide, ConstantInt::get(words, 127)), pick(128), low);
  Value* bytes =
      builder.CreateSelect(builder.CreateIsNotNull(builder.CreateAnd(wide, 1)), builder.CreateLShr(pair, 8), pair);
  return builder.CreateTrunc(builder.CreateShuffleVector(bytes, createSequentialMask(0, packet.lanes, 0)),
                             indices->getType());
}

/// `pshufb` picks among a row of 16 bytes, and gives 0 for an index whose top bit is set. That chooses the table's
/// quarter, and blends choose among a quarter's four rows. More blends would crowd Haswell's one port for shuffles.
Value* look_up_by_rows(Packet& packet, Value* table, Value* indices) {
  IRBuilder<>& builder = packet.builder;
  constexpr unsigned row_size = 16, quarter = table_size / 4;
  Type* type = indices->getType();
  SmallVector<Value*, 4> rows(quarter / row_size, Constant::getNullValue(type));
  for (unsigned from = 0; from < table_size; from += quarter) {
    Value* in_quarter = builder.CreateBinaryIntrinsic(Intrinsic::uadd_sat, builder.CreateXor(indices, from),
                                                      ConstantInt::get(type, 0x80 - quarter));
    for (auto [i, found] : enumerate(rows)) {
      Value* row = builder.CreateShuffleVector(
          load_at(builder, FixedVectorType::get(builder.getInt8Ty(), row_size), table, from + i * row_size),
          to_vector(map_range(seq<int>(packet.lanes), [](int lane) { return lane % 16; })));
      found = builder.CreateOr(builder.CreateIntrinsic(Intrinsic::x86_avx2_pshuf_b, {}, {row, in_quarter}), found);
    }
  }
  // x86 shifts nothing narrower than 16 bits, and a blend reads only each byte's top bit.
  Value* pairs = builder.CreateBitCast(indices, FixedVectorType::get(builder.getInt16Ty(), packet.lanes / 2));
  const auto by_bit = [&](unsigned bit, Value* clear, Value* set) {
    Value* is_set = builder.CreateIsNeg(builder.CreateBitCast(builder.CreateShl(pairs, 7 - bit), type));
    return builder.CreateSelect(is_set, set, clear);
  };
  Value* low = by_bit(4, rows[0], rows[1]);
  return by_bit(5, low, by_bit(4, rows[2], rows[3]));
}

Value* look_up(Packet& packet, const Indexed& indexed, Value* index, function_ref<Value*()> fallback) {
  IRBuilder<>& builder = packet.builder;
  Value* indices = packet.settled(builder.CreateZExtOrTrunc(packet.vector(index), packet.widen(builder.getInt8Ty())));
  // Only an active lane's index is sure to be below 256.
  Value* tables = builder.CreateSub(indexed.indices, builder.CreateZExt(indices, indexed.indices->getType()));
  Value* table = indexed.address(builder, packet.first_active(tables));
  ++packet.remarks["look-up in a table that is held in registers"];
  return packet.choose(
      lies_in_one_page(builder, table, table_size),
      [&] { return (packet.options.isa.has_avx512() ? look_up_by_words : look_up_by_rows)(packet, table, indices); },
      fallback);
}

/// Each lane's word, by its number, of the two registers' worth at `base`.
Value* pick_words(Packet& packet, Value* base, Value* numbers) {
  IRBuilder<>& builder = packet.builder;
  Type* type = numbers->getType();
  const unsigned width = element_count(type);
  Value* low = load_at(builder, type, base, 0);
  Value* high = load_at(builder, type, base, width * 4);
  if (packet.options.isa.has_avx512()) {
    return builder.CreateIntrinsic(
        width == 16 ? Intrinsic::x86_avx512_vpermi2var_d_512 : Intrinsic::x86_avx512_vpermi2var_d_256, {},
        {low, numbers, high});
  }
  low = builder.CreateIntrinsic(Intrinsic::x86_avx2_permd, {}, {low, numbers});
  high = builder.CreateIntrinsic(Intrinsic::x86_avx2_permd, {}, {high, numbers});
  return builder.CreateSelect(builder.CreateIsNeg(builder.CreateShl(numbers, 28)), high, low);
}

/// Each register's lanes are looked for in a window that starts at the lower of its first and last.
Value* load_from_windows(Packet& packet, LoadInst& load, const Indexed& indexed, function_ref<Value*()> fallback) {
  IRBuilder<>& builder = packet.builder;
  const unsigned width = std::min(packet.options.isa.words(), packet.lanes), window_size = width * 8;
  const unsigned size = packet.layout.getTypeStoreSize(load.getType());
  const unsigned piece = MinAlign(size, indexed.scale);  // No piece of this size straddles two of the window's words.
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

  return packet.choose(
      holds,
      [&] {
        SmallVector<Value*> pieces;
        for (unsigned at = 0; at < size; at += piece) {
          Value* bytes = builder.CreateAdd(builder.CreateShl(offsets, Log2_64(indexed.scale)),
                                           ConstantInt::get(offsets->getType(), at));
          auto* base = bases.begin();
          Value* numbers = indexed.scale == 4 ? offsets : builder.CreateLShr(bytes, 2);
          Value* words = by_register(packet, numbers,
                                     [&](SmallVector<Value*>& part) { return pick_words(packet, *base++, part[0]); });
          if (indexed.scale < 4) words = builder.CreateLShr(words, builder.CreateShl(builder.CreateAnd(bytes, 3), 3));
          pieces.push_back(builder.CreateTrunc(words, packet.widen(builder.getIntNTy(piece * 8))));
        }
        return builder.CreateBitCast(join_elements(packet, pieces), packet.widen(load.getType()));
      },
      fallback);
}

}  // namespace

Value* load_by_permuting(Packet& packet, LoadInst& load, function_ref<Value*()> fallback) {
  const Isa isa = packet.options.isa;
  Value* pointer = load.getPointerOperand();
  const unsigned size = packet.layout.getTypeStoreSize(load.getType());
  if (!isa.has_avx2() || size > 4 || packet.shapes.of(pointer).kind != Shape::varying) return nullptr;
  const std::optional<Indexed> indexed = as_indexed(packet, pointer);
  if (!indexed) return nullptr;
  if (load.getType()->isIntegerTy(8) && indexed->scale == 1 && (isa.has_avx512() || packet.lanes == 32)) {
    if (Value* index = byte_index_in(packet, pointer)) return look_up(packet, *indexed, index, fallback);
  }
  return depends_on_data(packet, pointer) ? nullptr : load_from_windows(packet, load, *indexed, fallback);
}

}  // namespace cruller::jit

#include "jit/cpu/x86/byte_tables.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

#include "jit/ir/vectors.h"

namespace cruller::jit {

using namespace llvm;

/// The table is 128 words of 16 bits, of which one instruction picks among 64.
Value* look_up_by_words(IRBuilder<>& builder, Value* table, Value* indices) {
  const unsigned lanes = element_count(indices->getType());
  Type* words = FixedVectorType::get(builder.getInt16Ty(), 32);
  Value* wide =
      builder.CreateZExt(builder.CreateShuffleVector(indices, createSequentialMask(0, lanes, 32 - lanes)), words);
  auto pick = [&](unsigned from) {
    return builder.CreateIntrinsic(
        Intrinsic::x86_avx512_vpermi2var_hi_512, {},
        {load_at(builder, words, table, from), builder.CreateLShr(wide, 1), load_at(builder, words, table, from + 64)});
  };
  Value* low = pick(0);
  Value* pair = builder.CreateSelect(builder.CreateICmpUGT(wide, ConstantInt::get(words, 127)), pick(128), low);
  Value* bytes =
      builder.CreateSelect(builder.CreateIsNotNull(builder.CreateAnd(wide, 1)), builder.CreateLShr(pair, 8), pair);
  return builder.CreateTrunc(builder.CreateShuffleVector(bytes, createSequentialMask(0, lanes, 0)), indices->getType());
}

/// `pshufb` picks among a row of 16 bytes, and gives 0 for an index whose top bit is set. That chooses the table's
/// quarter, and blends choose among a quarter's four rows. More blends would crowd Haswell's one port for shuffles.
Value* look_up_by_rows(IRBuilder<>& builder, Value* table, Value* indices) {
  const unsigned lanes = element_count(indices->getType());
  constexpr unsigned table_size = 256, row_size = 16, quarter = table_size / 4;
  Type* type = indices->getType();
  SmallVector<Value*, 4> rows(quarter / row_size, Constant::getNullValue(type));
  for (unsigned from = 0; from < table_size; from += quarter) {
    Value* in_quarter = builder.CreateBinaryIntrinsic(Intrinsic::uadd_sat, builder.CreateXor(indices, from),
                                                      ConstantInt::get(type, 0x80 - quarter));
    for (auto [i, found] : enumerate(rows)) {
      Value* row = builder.CreateShuffleVector(
          load_at(builder, FixedVectorType::get(builder.getInt8Ty(), row_size), table, from + i * row_size),
          to_vector(map_range(seq<int>(lanes), [](int lane) { return lane % 16; })));
      found = builder.CreateOr(builder.CreateIntrinsic(Intrinsic::x86_avx2_pshuf_b, {}, {row, in_quarter}), found);
    }
  }
  // x86 shifts nothing narrower than 16 bits, and a blend reads only each byte's top bit.
  Value* pairs = builder.CreateBitCast(indices, FixedVectorType::get(builder.getInt16Ty(), lanes / 2));
  const auto by_bit = [&](unsigned bit, Value* clear, Value* set) {
    Value* is_set = builder.CreateIsNeg(builder.CreateBitCast(builder.CreateShl(pairs, 7 - bit), type));
    return builder.CreateSelect(is_set, set, clear);
  };
  Value* low = by_bit(4, rows[0], rows[1]);
  return by_bit(5, low, by_bit(4, rows[2], rows[3]));
}

}  // namespace cruller::jit

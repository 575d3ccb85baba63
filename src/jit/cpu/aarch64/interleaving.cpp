#include "jit/cpu/aarch64/interleaving.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/Transforms/Utils/Local.h>

#include "jit/cpu/aarch64/registers.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace neon {
namespace {

using namespace llvm;

/// Looks through what moves no bit.
Value* without_casts(Value* value) {
  if (auto* cast = dyn_cast<BitCastInst>(value)) return without_casts(cast->getOperand(0));
  auto* shuffle = dyn_cast<ShuffleVectorInst>(value);
  if (!shuffle) return value;
  Value* origin = origin_of({value, 0}, element_count(value->getType())).vector;
  return origin != value && origin->getType() == value->getType() ? without_casts(origin) : value;
}

Value* address_of_group(IRBuilder<>& builder, Value* base, Type* strand, unsigned first, unsigned stride) {
  return builder.CreatePtrAdd(base, builder.getInt64(uint64_t{first} * stride * strand->getScalarSizeInBits() / 8));
}

class StrandLoader {
 public:
  /// Null unless `value` is a strand of what was loaded.
  Value* load(IRBuilder<>& builder, Instruction& value) {
    const std::optional<Strand> strand = as_strand(&value);
    auto* whole = strand ? dyn_cast<LoadInst>(without_casts(strand->whole)) : nullptr;
    if (!whole || !whole->isSimple() || strand->stride > 4 || !elements_in_register(value.getType())) return nullptr;
    SmallVector<Value*>& groups = groups_[{whole, value.getType()}];
    if (groups.empty()) groups = load_groups(*whole, value.getType(), strand->stride);
    return join(builder, to_vector(map_range(
                             groups, [&](Value* group) { return builder.CreateExtractValue(group, strand->index); })));
  }

 private:
  static SmallVector<Value*> load_groups(LoadInst& whole, Type* strand, unsigned stride) {
    constexpr Intrinsic::ID loads[] = {Intrinsic::aarch64_neon_ld2, Intrinsic::aarch64_neon_ld3,
                                       Intrinsic::aarch64_neon_ld4};
    IRBuilder<> builder(&whole);
    const unsigned count = elements_in_register(strand);
    Type* types[] = {FixedVectorType::get(strand->getScalarType(), count), whole.getPointerOperandType()};
    SmallVector<Value*> groups;
    for (unsigned first = 0; first < element_count(strand); first += count) {
      groups.push_back(builder.CreateIntrinsic(
          loads[stride - 2], types, address_of_group(builder, whole.getPointerOperand(), strand, first, stride)));
    }
    return groups;
  }

  DenseMap<std::pair<Value*, Type*>, SmallVector<Value*>> groups_;
};

/// How many strands, of whole or half registers, the shuffle weaves together from its first operand. Or 0.
unsigned strands_woven(ShuffleVectorInst& shuffle) {
  const ArrayRef<int> mask = shuffle.getShuffleMask();
  if (element_count(shuffle.getOperand(0)->getType()) != mask.size()) return 0;
  for (unsigned stride = 2; stride <= 4 && stride < mask.size(); ++stride) {
    const unsigned length = mask.size() / stride;
    if (equal(mask, createInterleaveMask(length, stride)) &&
        elements_in_register(FixedVectorType::get(shuffle.getType()->getScalarType(), length)))
      return stride;
  }
  return 0;
}

void store_strands(StoreInst& store) {
  constexpr Intrinsic::ID stores[] = {Intrinsic::aarch64_neon_st2, Intrinsic::aarch64_neon_st3,
                                      Intrinsic::aarch64_neon_st4};
  Value* stored = store.getValueOperand();
  auto* shuffle = dyn_cast<ShuffleVectorInst>(without_casts(stored));
  const unsigned stride = shuffle && store.isSimple() ? strands_woven(*shuffle) : 0;
  if (stride == 0) return;
  IRBuilder<> builder(&store);
  const unsigned length = element_count(shuffle->getType()) / stride;
  Type* strand = FixedVectorType::get(shuffle->getType()->getScalarType(), length);
  const unsigned count = elements_in_register(strand);
  for (unsigned first = 0; first < length; first += count) {
    SmallVector<Value*> operands;
    for (unsigned i = 0; i < stride; ++i)
      operands.push_back(slice(builder, {shuffle->getOperand(0), i * length + first}, count));
    operands.push_back(address_of_group(builder, store.getPointerOperand(), strand, first, stride));
    builder.CreateIntrinsic(stores[stride - 2], {operands[0]->getType(), store.getPointerOperandType()}, operands);
  }
  store.eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructions(stored);
}

/// Four strands in two rounds of `zip`. LLVM would move their elements one at a time.
Value* zip_four(IRBuilder<>& builder, ShuffleVectorInst& shuffle) {
  if (strands_woven(shuffle) != 4) return nullptr;
  const unsigned length = element_count(shuffle.getType()) / 4;
  const auto strand = [&](unsigned i) { return slice(builder, {shuffle.getOperand(0), i * length}, length); };
  const auto zip = [&](std::array<Value*, 2> pair) {
    return builder.CreateShuffleVector(pair[0], pair[1], createInterleaveMask(element_count(pair[0]->getType()), 2));
  };
  return zip({zip({strand(0), strand(2)}), zip({strand(1), strand(3)})});
}

/// Null unless some register of the result comes from three registers, and none from more than four. Strands whose
/// stride is a power of two are left to `uzp`.
Value* permute_by_table(IRBuilder<>& builder, ShuffleVectorInst& shuffle) {
  constexpr Intrinsic::ID tables[] = {Intrinsic::aarch64_neon_tbl1, Intrinsic::aarch64_neon_tbl2,
                                      Intrinsic::aarch64_neon_tbl3, Intrinsic::aarch64_neon_tbl4};
  Value* source = shuffle.getOperand(0);
  const unsigned bits = source->getType()->getScalarSizeInBits(), count = elements_in_register(shuffle.getType());
  const std::optional<Strand> strand = as_strand(&shuffle);
  if (count == 0 || bits > 16 || (strand && isPowerOf2_32(strand->stride))) return nullptr;
  const unsigned size = bits / 8, per_register = register_bits / bits, width = element_count(source->getType());
  if (width % per_register != 0 || any_of(shuffle.getShuffleMask(), [&](int index) { return index >= int(width); }))
    return nullptr;

  struct LookUp {
    SmallSetVector<unsigned, 4> registers;
    SmallVector<uint8_t, 16> indices;
  };
  SmallVector<LookUp> parts(element_count(shuffle.getType()) / count);
  size_t most = 0;
  for (const auto& [i, index] : enumerate(shuffle.getShuffleMask())) {
    LookUp& part = parts[i / count];
    const unsigned element = index < 0 ? (part.registers.empty() ? 0 : part.registers[0] * per_register) : index;
    part.registers.insert(element / per_register);
    const unsigned place = find(part.registers, element / per_register) - part.registers.begin();
    for (unsigned byte = 0; byte < size; ++byte)
      part.indices.push_back((place * per_register + element % per_register) * size + byte);
    most = std::max(most, part.registers.size());
  }
  if (most < 3 || most > 4) return nullptr;

  SmallVector<Value*> results;
  for (const LookUp& part : parts) {
    SmallVector<Value*> operands;
    for (unsigned number : part.registers) {
      operands.push_back(builder.CreateBitCast(slice(builder, {source, number * per_register}, per_register),
                                               FixedVectorType::get(builder.getInt8Ty(), register_bits / 8)));
    }
    operands.push_back(ConstantDataVector::get(builder.getContext(), part.indices));
    results.push_back(builder.CreateIntrinsic(tables[part.registers.size() - 1], operands.back()->getType(), operands));
  }
  return builder.CreateBitCast(join(builder, results), shuffle.getType());
}

}  // namespace
}  // namespace neon

void use_interleaving_instructions(llvm::Function& function) {
  using namespace llvm;
  SmallVector<StoreInst*> stores;
  for (Instruction& instruction : instructions(function)) {
    if (auto* store = dyn_cast<StoreInst>(&instruction)) stores.push_back(store);
  }
  for (StoreInst* store : stores) neon::store_strands(*store);
  neon::StrandLoader loader;
  neon::rewrite_each(function, [&](IRBuilder<>& builder, Instruction& value) { return loader.load(builder, value); });
  neon::rewrite_each(function, [&](IRBuilder<>& builder, Instruction& value) -> Value* {
    auto* shuffle = dyn_cast<ShuffleVectorInst>(&value);
    if (!shuffle) return nullptr;
    Value* zipped = neon::zip_four(builder, *shuffle);
    return zipped ? zipped : neon::permute_by_table(builder, *shuffle);
  });
}

}  // namespace cruller::jit

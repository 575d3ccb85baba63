#include "jit/ptx/llvm_faults.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace cruller::jit {
namespace {

using namespace llvm;

/// It loads sixteen bytes as one vector whatever their alignment. It does heed that of four words.
void load_sixteen_bytes_as_words(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    IRBuilder<> builder(&instruction);
    if (!load || load->getType() != FixedVectorType::get(builder.getInt8Ty(), 16) || load->getAlign() >= 16) continue;
    Value* words = builder.CreateAlignedLoad(FixedVectorType::get(builder.getInt32Ty(), 4), load->getPointerOperand(),
                                             load->getAlign(), load->isVolatile());
    load->replaceAllUsesWith(builder.CreateBitCast(words, load->getType()));
    load->eraseFromParent();
  }
}

/// It compares two indices into one object without comparing their element types, and so takes `bytes[i]` and
/// `words[i + 1]` for neighbours. Such an object is indexed by bytes alone.
void index_mixed_objects_by_bytes(Function& function) {
  MapVector<const Value*, SmallVector<GetElementPtrInst*>> objects;
  for (Instruction& instruction : instructions(function)) {
    if (auto* step = dyn_cast<GetElementPtrInst>(&instruction); step && !step->hasAllConstantIndices())
      objects[getUnderlyingObject(step, 0)].push_back(step);
  }
  for (const auto& [object, steps] : objects) {
    if (all_equal(map_range(steps, [](GetElementPtrInst* step) { return step->getSourceElementType(); }))) continue;
    for (GetElementPtrInst* step : steps) {
      IRBuilder<> builder(step);
      Value* offset = emitGEPOffset(&builder, function.getDataLayout(), step);
      step->replaceAllUsesWith(builder.CreatePtrAdd(step->getPointerOperand(), offset, "", step->getNoWrapFlags()));
      step->eraseFromParent();
    }
  }
}

/// The bits of a value, with any change to its sign made on them.
Value* bits_of(IRBuilder<>& builder, Value* value) {
  using namespace PatternMatch;
  const unsigned width = value->getType()->getScalarSizeInBits();
  Type* type = value->getType()->getWithNewType(builder.getIntNTy(width));
  const APInt sign = APInt::getSignMask(width);
  Value *magnitude = nullptr, *other = nullptr;
  if (match(value, m_FAbs(m_Value(magnitude)))) return builder.CreateAnd(bits_of(builder, magnitude), ~sign);
  if (match(value, m_FNeg(m_Value(magnitude)))) return builder.CreateXor(bits_of(builder, magnitude), sign);
  if (!match(value, m_CopySign(m_Value(magnitude), m_Value(other)))) return builder.CreateBitCast(value, type);
  Value* rest = builder.CreateAnd(bits_of(builder, magnitude), ~sign);
  return builder.CreateOr(rest, builder.CreateAnd(bits_of(builder, other), sign));
}

/// It takes PTX's `abs` and `neg` to change only the sign, but of a NaN they give any NaN. LLVM also makes them out of
/// a kernel's own masks. So where the result is stored or read as an integer, it is computed as one.
void change_signs_as_integers(Function& function) {
  using namespace PatternMatch;
  const auto changes_sign =
      m_CombineOr(m_FAbs(m_Value()), m_CombineOr(m_FNeg(m_Value()), m_CopySign(m_Value(), m_Value())));
  for (Instruction& instruction : instructions(function)) {
    if (!isa<BitCastInst, StoreInst>(instruction) || !match(instruction.getOperand(0), changes_sign)) continue;
    IRBuilder<> builder(&instruction);
    instruction.setOperand(0, bits_of(builder, instruction.getOperand(0)));
  }
}

}  // namespace

void avoid_nvptx_faults(Function& function) {
  load_sixteen_bytes_as_words(function);
  index_mixed_objects_by_bytes(function);
  change_signs_as_integers(function);
}

}  // namespace cruller::jit

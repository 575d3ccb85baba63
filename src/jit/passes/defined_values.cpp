#include "jit/passes/defined_values.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "jit/passes/inline_all.h"

namespace cruller::jit {
namespace {

using namespace llvm;

void freeze_result(Instruction& instruction) {
  if (instruction.hasOneUse() && isa<FreezeInst>(instruction.user_back())) return;
  Value* frozen = IRBuilder<>(instruction.getNextNode()).CreateFreeze(&instruction);
  instruction.replaceUsesWithIf(frozen, [&](Use& use) { return use.getUser() != frozen; });
}

bool may_reach(Value* number, uint64_t limit, const DataLayout& layout) {
  return computeKnownBits(number, layout).getMaxValue().uge(limit);
}

/// Whether it is a shift, or a choice of a vector's element, by a number that may be too large.
bool may_overshoot(Instruction& step) {
  const DataLayout& layout = step.getDataLayout();
  if (step.isShift()) return may_reach(step.getOperand(1), step.getType()->getScalarSizeInBits(), layout);
  return isa<ExtractElementInst, InsertElementInst>(step) &&
         may_reach(step.getOperand(step.getNumOperands() - 1),
                   cast<FixedVectorType>(step.getOperand(0)->getType())->getNumElements(), layout);
}

void define_operands(Instruction& step) {
  for (Use& operand : step.operands()) {
    auto* constant = dyn_cast<Constant>(operand);
    if (!constant || constant->getType()->isTargetExtTy()) continue;
    if (PatternMatch::match(constant, PatternMatch::m_Undef())) {
      operand.set(Constant::getNullValue(constant->getType()));
    } else if (constant->containsUndefOrPoisonElement()) {
      operand.set(Constant::replaceUndefsWith(constant, Constant::getNullValue(constant->getType()->getScalarType())));
    }
  }
  auto* shuffle = dyn_cast<ShuffleVectorInst>(&step);
  if (!shuffle || !is_contained(shuffle->getShuffleMask(), PoisonMaskElem)) return;
  // Such a lane is the fourth of a vector of three. It takes a zero, if the other operand is one.
  const int spare =
      isa<Constant>(step.getOperand(1)) ? cast<FixedVectorType>(step.getOperand(0)->getType())->getNumElements() : 0;
  SmallVector<int> mask(shuffle->getShuffleMask());
  std::ranges::replace(mask, PoisonMaskElem, spare);
  shuffle->setShuffleMask(mask);
}

template <class Holder>
void allow_all_floats(Holder& holder) {
  holder.removeRetAttr(Attribute::NoFPClass);
  for (unsigned i = 0; i < holder.arg_size(); ++i) holder.removeParamAttr(i, Attribute::NoFPClass);
}

}  // namespace

void define_values(Module& module) {
  for (Function& function : module) {
    allow_all_floats(function);
    if (function.isDeclaration()) continue;
    promote_variables(function);
    for (Instruction& step : make_early_inc_range(instructions(function))) {
      if (auto* call = dyn_cast<CallInst>(&step)) allow_all_floats(*call);
      if (isa<FPMathOperator>(step)) {
        step.setHasNoNaNs(false);
        step.setHasNoInfs(false);
      }
      define_operands(step);
      if (may_overshoot(step)) freeze_result(step);
    }
  }
}

void freeze_conversions(Module& module) {
  for (Function& function : module) {
    for (Instruction& step : make_early_inc_range(instructions(function))) {
      if (isa<FPToSIInst, FPToUIInst>(step)) freeze_result(step);
    }
  }
}

}  // namespace cruller::jit

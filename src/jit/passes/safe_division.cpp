#include "jit/passes/safe_division.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace cruller::jit {

void make_division_safe(llvm::Module& module) {
  using namespace llvm;
  for (Function& function : module) {
    for (Instruction& division : instructions(function)) {
      if (!division.isIntDivRem()) continue;
      // An `exact` division is Clang's, for a difference of pointers.
      if (isa<PossiblyExactOperator>(division) && division.isExact()) continue;
      auto* constant = dyn_cast<ConstantInt>(division.getOperand(1));
      if (constant && !constant->isZero() && !constant->isMinusOne()) continue;

      IRBuilder<> builder(&division);
      Type* type = division.getType();
      Value* divisor = division.getOperand(1);
      Value* one = ConstantInt::get(type, 1);
      Value* traps = builder.CreateIsNull(divisor);
      // The new divisor depends on the old one alone, so it is as uniform across work-items as that was.
      if (division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem) {
        Value* by_minus_one = builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
        Value* dividend = division.getOperand(0);
        division.setOperand(0, builder.CreateSelect(by_minus_one, builder.CreateNeg(dividend), dividend));
        traps = builder.CreateOr(traps, by_minus_one);
      }
      division.setOperand(1, builder.CreateSelect(traps, one, divisor));
    }
  }
}

}  // namespace cruller::jit

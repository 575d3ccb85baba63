#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

#include "jit/gen/expander.h"
#include "jit/gen/lowering.h"

namespace cruller::jit {
namespace {

using namespace llvm;

Value* expansion_of(Instruction& instruction) {
  Value* result = expand_float_operation(instruction);
  return result ? result : expand_integer_operation(instruction);
}

bool is_only_a_hint(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->use_empty() &&
         (call->isAssumeLikeIntrinsic() ||
          is_contained({Intrinsic::trap, Intrinsic::prefetch}, call->getIntrinsicID()));
}

/// Returns the divisions that only a loop can do.
std::vector<BinaryOperator*> expand_in_place(Function& kernel) {
  std::vector<BinaryOperator*> long_divisions;
  for (BasicBlock& block : kernel) {
    for (Instruction* next = &block.front(); next;) {
      Instruction& instruction = *next;
      Instruction* previous = instruction.getPrevNode();
      if (is_only_a_hint(instruction)) {
        instruction.eraseFromParent();
      } else if (Value* replacement = expansion_of(instruction)) {
        replace_instruction(instruction, replacement);
      } else {
        if (instruction.isIntDivRem() && instruction.getType()->getScalarSizeInBits() > 32)
          long_divisions.push_back(cast<BinaryOperator>(&instruction));
        previous = &instruction;
      }
      next = previous ? previous->getNextNode() : &block.front();
    }
  }
  return long_divisions;
}

}  // namespace

void expand_operations(Function& kernel) {
  const std::vector<BinaryOperator*> long_divisions = expand_in_place(kernel);
  for (BinaryOperator* division : long_divisions) {
    const bool is_remainder = division->getOpcode() == Instruction::SRem || division->getOpcode() == Instruction::URem;
    is_remainder ? expandRemainder(division) : expandDivision(division);
  }
  if (!long_divisions.empty()) expand_in_place(kernel);
}

}  // namespace cruller::jit

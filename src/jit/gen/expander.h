#pragma once

#include <llvm/IR/IRBuilder.h>

namespace cruller::jit {

/// The base of the classes that rewrite one instruction. Their members return what replaces it, or null if selection
/// can take it as it is. What they build may need expanding in its turn.
class Expander {
 public:
  explicit Expander(llvm::Instruction& instruction)
      : b_(&instruction), instruction_(instruction), layout_(instruction.getDataLayout()) {}

 protected:
  static unsigned width(const llvm::Value* value) { return value->getType()->getScalarSizeInBits(); }
  llvm::Value* operand(unsigned i) const { return instruction_.getOperand(i); }
  llvm::Value* like(llvm::Value* value, uint64_t number) const {
    return llvm::ConstantInt::get(value->getType(), number);
  }
  llvm::Value* low(llvm::Value* value) { return b_.CreateTrunc(value, b_.getInt32Ty()); }
  llvm::Value* high(llvm::Value* value) { return low(b_.CreateLShr(value, 32)); }
  llvm::Value* negated_if(llvm::Value* condition, llvm::Value* value) {
    return b_.CreateSelect(condition, b_.CreateNeg(value), value);
  }
  llvm::Value* join(llvm::Value* low_half, llvm::Value* high_half) {
    return b_.CreateOr(b_.CreateZExt(low_half, b_.getInt64Ty()),
                       b_.CreateShl(b_.CreateZExt(high_half, b_.getInt64Ty()), 32));
  }

  llvm::IRBuilder<> b_;
  llvm::Instruction& instruction_;
  const llvm::DataLayout& layout_;
};

/// Tests of a number's class, and conversions between floating point and integers that the EU lacks.
llvm::Value* expand_float_operation(llvm::Instruction& instruction);
/// Division, and the intrinsics of integers that the EU lacks.
llvm::Value* expand_integer_operation(llvm::Instruction& instruction);

}  // namespace cruller::jit

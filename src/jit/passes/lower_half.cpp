#include "jit/passes/lower_half.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "jit/ir/retype.h"

namespace cruller::jit {
namespace {

using namespace llvm;

bool is_half(const Value* value) { return value->getType()->getScalarType()->isHalfTy(); }

Value* call_on_each_element(IRBuilder<>& builder, StringRef name, Value* value, Type* element) {
  Type* from = value->getType();
  const FunctionCallee function =
      builder.GetInsertBlock()->getModule()->getOrInsertFunction(name, element, from->getScalarType());
  if (!from->isVectorTy()) return builder.CreateCall(function, value);
  Value* result = PoisonValue::get(from->getWithNewType(element));
  for (unsigned i = 0; i < cast<FixedVectorType>(from)->getNumElements(); ++i) {
    result =
        builder.CreateInsertElement(result, builder.CreateCall(function, builder.CreateExtractElement(value, i)), i);
  }
  return result;
}

Value* widen_half(IRBuilder<>& builder, Value* value) {
  Value* bits = builder.CreateBitCast(value, value->getType()->getWithNewType(builder.getInt16Ty()));
  return call_on_each_element(builder, "__cruller_widen_half", bits, builder.getFloatTy());
}

Value* narrow_to_half(IRBuilder<>& builder, Value* value) {
  const char* name =
      value->getType()->getScalarType()->isFloatTy() ? "__cruller_narrow_float" : "__cruller_narrow_double";
  return builder.CreateBitCast(call_on_each_element(builder, name, value, builder.getInt16Ty()),
                               value->getType()->getWithNewType(builder.getHalfTy()));
}

/// Null if the instruction only moves halves about.
Value* compute_in_floats(Instruction& instruction) {
  auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  if (isa<BitCastInst>(instruction) ||
      !(intrinsic || isa<BinaryOperator, UnaryOperator, FCmpInst, CastInst>(instruction)))
    return nullptr;
  IRBuilder<> builder(&instruction);
  SmallVector<Value*> operands;
  for (Value* operand : intrinsic ? intrinsic->args() : instruction.operands()) {
    operands.push_back(is_half(operand) ? widen_half(builder, operand) : operand);
  }
  Type* type =
      is_half(&instruction) ? instruction.getType()->getWithNewType(builder.getFloatTy()) : instruction.getType();
  Value* result = operands[0];
  if (intrinsic) {
    result = builder.CreateIntrinsic(type, intrinsic->getIntrinsicID(), operands);
  } else if (auto* comparison = dyn_cast<FCmpInst>(&instruction)) {
    result = builder.CreateFCmp(comparison->getPredicate(), operands[0], operands[1]);
  } else if (!instruction.isCast()) {
    result = builder.CreateNAryOp(instruction.getOpcode(), operands);
  } else if (!isa<FPTruncInst>(instruction)) {
    result = builder.CreateCast(cast<CastInst>(instruction).getOpcode(), operands[0], type);
  }
  return is_half(&instruction) ? narrow_to_half(builder, result) : result;
}

}  // namespace

bool lower_half(Module& module) {
  bool found = false;
  for (Function& function : module) {
    found |= any_of(function.args(), [](Argument& argument) { return is_half(&argument); });
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (!is_half(&instruction) && none_of(instruction.operand_values(), is_half)) continue;
      found = true;
      if (Value* result = compute_in_floats(instruction)) {
        instruction.replaceAllUsesWith(result);
        instruction.eraseFromParent();
      } else if (isa<FPMathOperator>(instruction)) {
        instruction.copyFastMathFlags(FastMathFlags());  // An integer select or phi may have none.
      }
    }
  }
  if (!found) return false;
  for (Function& function : make_early_inc_range(module)) {
    if (function.isIntrinsic() && function.use_empty()) function.eraseFromParent();
  }
  retype_functions(
      module, [](Type* type) -> Type* { return type->isHalfTy() ? Type::getInt16Ty(type->getContext()) : nullptr; });
  return true;
}

}  // namespace cruller::jit

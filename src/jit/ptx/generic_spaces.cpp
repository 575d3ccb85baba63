#include "jit/ptx/generic_spaces.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "jit/ir/address_spaces.h"
#include "jit/ir/retype.h"

namespace cruller::jit {
namespace {

using namespace llvm;

Type* as_ptx_generic(Type* type) {
  const bool changes =
      type->isPointerTy() && is_contained({constant_space, generic_space}, type->getPointerAddressSpace());
  return changes ? PointerType::get(type->getContext(), 0) : nullptr;
}

/// The same bytes, with generic pointers. An array of pointers becomes a struct, which lies the same.
Constant* with_generic_pointers(Constant* value, const DataLayout& layout) {
  if (Type* generic = as_ptx_generic(value->getType())) {
    if (value->isNullValue() || isa<UndefValue>(value)) return Constant::getNullValue(generic);
    APInt offset(64, 0);
    auto* base = cast<Constant>(value->stripAndAccumulateConstantOffsets(layout, offset, true));
    return ConstantExpr::getGetElementPtr(Type::getInt8Ty(value->getContext()),
                                          ConstantExpr::getPointerBitCastOrAddrSpaceCast(base, generic),
                                          ConstantInt::get(value->getContext(), offset));
  }
  if (!isa<ConstantAggregate>(value) || !value->needsRelocation()) return value;
  SmallVector<Constant*> parts;
  for (Value* part : value->operands()) parts.push_back(with_generic_pointers(cast<Constant>(part), layout));
  return ConstantStruct::getAnon(parts, isa<ConstantStruct>(value) && cast<StructType>(value->getType())->isPacked());
}

void replace_variable(GlobalVariable& old, Constant* contents) {
  auto* fresh = new GlobalVariable(*old.getParent(), contents->getType(), old.isConstant(),
                                   GlobalValue::InternalLinkage, contents, "", &old, {}, global_space);
  fresh->setAlignment(old.getAlign());
  old.replaceAllUsesWith(ConstantExpr::getPointerBitCastOrAddrSpaceCast(fresh, old.getType()));
  old.eraseFromParent();
}

}  // namespace

void use_ptx_address_spaces(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getAddressSpace() == constant_space) replace_variable(variable, variable.getInitializer());
  }
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (!variable.hasInitializer() || !variable.getInitializer()->needsRelocation()) continue;
    replace_variable(variable, with_generic_pointers(variable.getInitializer(), module.getDataLayout()));
  }
  SetVector<Constant*> expressions;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      for (Value* operand : instruction.operands()) {
        if (auto* expression = dyn_cast<ConstantExpr>(operand)) expressions.insert(expression);
      }
    }
  }
  for (size_t i = 0; i < expressions.size(); ++i) {
    for (Value* operand : expressions[i]->operands()) {
      if (auto* inner = dyn_cast<ConstantExpr>(operand)) expressions.insert(inner);
    }
  }
  convertUsersOfConstantsToInstructions(expressions.getArrayRef(), nullptr, false, /*IncludeSelf=*/true);
  retype_functions(module, as_ptx_generic);

  for (Function& function : make_early_inc_range(module)) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (!isa<AddrSpaceCastInst>(instruction)) continue;
      Value* from = instruction.getOperand(0);
      if (isa<ConstantPointerNull>(from)) from = Constant::getNullValue(instruction.getType());
      if (from->getType() != instruction.getType()) continue;
      instruction.replaceAllUsesWith(from);
      instruction.eraseFromParent();
    }
    if (const auto renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
      function.replaceAllUsesWith(*renamed);
      function.eraseFromParent();
    }
  }
}

}  // namespace cruller::jit

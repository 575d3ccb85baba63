#include "jit/ir/retype.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace cruller::jit {
namespace {

using namespace llvm;

class TypeReplacer final : public ValueMapTypeRemapper {
 public:
  explicit TypeReplacer(function_ref<Type*(Type*)> replacement) : replacement_(replacement) {}

  Type* remapType(Type* type) override {
    if (Type* other = replacement_(type)) return other;
    SmallVector<Type*> parts;
    for (Type* part : type->subtypes()) parts.push_back(remapType(part));
    if (ArrayRef(parts) == type->subtypes()) return type;
    if (auto* function = dyn_cast<FunctionType>(type)) {
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
    }
    if (type->isArrayTy()) return ArrayType::get(parts[0], type->getArrayNumElements());
    if (auto* vector = dyn_cast<VectorType>(type)) return VectorType::get(parts[0], vector);
    return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
  }

 private:
  function_ref<Type*(Type*)> replacement_;
};

}  // namespace

void retype_functions(Module& module, function_ref<Type*(Type*)> replacement) {
  TypeReplacer types(replacement);
  ValueToValueMapTy values;
  SmallVector<Function*> replaced;
  for (Function& function : module) {
    if (types.remapType(function.getFunctionType()) != function.getFunctionType()) replaced.push_back(&function);
  }
  for (Function* old : replaced) {
    Function* fresh = Function::Create(cast<FunctionType>(types.remapType(old->getFunctionType())), old->getLinkage());
    module.getFunctionList().insert(old->getIterator(), fresh);
    fresh->takeName(old);
    fresh->updateAfterNameChange();  // It may be an intrinsic.
    fresh->copyAttributesFrom(old);
    fresh->copyMetadata(old, 0);
    fresh->splice(fresh->begin(), old);
    for (Argument& argument : old->args()) values[&argument] = fresh->getArg(argument.getArgNo());
    values[old] = fresh;
  }
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      for (Use& operand : instruction.operands()) {
        // The mapper converts no constants.
        auto* constant = dyn_cast<Constant>(operand);
        if (!constant || isa<UndefValue>(constant)) continue;
        Type* type = types.remapType(constant->getType());
        if (type == constant->getType()) continue;
        operand.set(constant->isNullValue()
                        ? Constant::getNullValue(type)
                        : ConstantFoldCastOperand(Instruction::BitCast, constant, type, module.getDataLayout()));
      }
      RemapInstruction(&instruction, values, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, &types);
    }
  }
  for (Function* old : replaced) old->eraseFromParent();
}

}  // namespace cruller::jit

#include "jit/passes/opaque_types.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "jit/library/names.h"
#include "jit/passes/address_spaces.h"

namespace cruller::jit {
namespace {

using namespace llvm;

class OpaqueTypeMap final : public ValueMapTypeRemapper {
 public:
  Type* remapType(Type* type) override {
    if (auto* opaque = dyn_cast<TargetExtType>(type)) {
      return PointerType::get(type->getContext(), opaque->getName() == "spirv.Sampler" ? constant_space : global_space);
    }
    SmallVector<Type*> parts;
    for (Type* part : type->subtypes()) parts.push_back(remapType(part));
    if (ArrayRef(parts) == type->subtypes()) return type;
    if (auto* function = dyn_cast<FunctionType>(type)) {
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
    }
    if (type->isArrayTy()) return ArrayType::get(parts[0], type->getArrayNumElements());
    return StructType::get(type->getContext(), parts, cast<StructType>(type)->isPacked());
  }
};

void retype_functions(Module& module) {
  OpaqueTypeMap types;
  ValueToValueMapTy values;
  SmallVector<Function*> replaced;
  for (Function& function : module) {
    if (types.remapType(function.getFunctionType()) != function.getFunctionType()) replaced.push_back(&function);
  }
  if (replaced.empty()) return;
  for (Function* old : replaced) {
    Function* fresh = Function::Create(cast<FunctionType>(types.remapType(old->getFunctionType())), old->getLinkage());
    module.getFunctionList().insert(old->getIterator(), fresh);
    fresh->takeName(old);
    fresh->copyAttributesFrom(old);
    fresh->copyMetadata(old, 0);
    fresh->splice(fresh->begin(), old);
    for (Argument& argument : old->args()) values[&argument] = fresh->getArg(argument.getArgNo());
    values[old] = fresh;
  }
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      for (Use& operand : instruction.operands()) {
        // The mapper knows no null value of an opaque type.
        if (isa<ConstantTargetNone>(operand)) operand.set(Constant::getNullValue(types.remapType(operand->getType())));
      }
      RemapInstruction(&instruction, values, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, &types);
    }
  }
  for (Function* old : replaced) old->eraseFromParent();
}

}  // namespace

void lower_opaque_types(Module& module) {
  retype_functions(module);
  for (Function& function : make_early_inc_range(module)) {
    const std::string_view name = base_name(function.getName());
    if (name != "__translate_sampler_initializer" && name != "__cruller_handle") continue;
    for (User* user : make_early_inc_range(function.users())) {
      auto* call = cast<CallInst>(user);
      IRBuilder<> builder(call);
      call->replaceAllUsesWith(builder.CreateBitOrPointerCast(call->getArgOperand(0), call->getType()));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

}  // namespace cruller::jit

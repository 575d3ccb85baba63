#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "common/error.h"
#include "jit/passes/dialect.h"

namespace cruller::jit {
namespace {

using namespace llvm;

void fence_all_memory(IRBuilder<>& builder) {
  constexpr unsigned local_and_global = 3;
  Module& module = *builder.GetInsertBlock()->getModule();
  builder.CreateCall(module.getOrInsertFunction("_Z9mem_fencej", builder.getVoidTy(), builder.getInt32Ty()),
                     builder.getInt32(local_and_global));
}

/// Each output keeps the value of the input that is tied to it.
void pass_values_through(CallInst& call) {
  IRBuilder<> builder(&call);
  Type* type = call.getType();
  Value* result = type->isVoidTy() ? nullptr : Constant::getNullValue(type);
  unsigned argument = 0;
  bool touches_memory = false;
  for (const InlineAsm::ConstraintInfo& constraint : cast<InlineAsm>(call.getCalledOperand())->ParseConstraints()) {
    touches_memory |= constraint.isIndirect || is_contained(constraint.Codes, "{memory}");
    if (!constraint.hasArg()) continue;
    Value* input = call.getArgOperand(argument++);
    unsigned output = 0;
    if (!result || StringRef(constraint.Codes.front()).getAsInteger(10, output)) continue;
    if (!type->isStructTy()) {
      if (input->getType() == type) result = input;
    } else if (output < type->getStructNumElements() && input->getType() == type->getStructElementType(output)) {
      result = builder.CreateInsertValue(result, input, output);
    }
  }
  if (touches_memory) fence_all_memory(builder);
  if (result) call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

}  // namespace

void lower_empty_assembly(Module& module) {
  if (!StringRef(module.getModuleInlineAsm()).trim().empty()) throw cruller::Error("inline assembly is not supported");
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (!call || !call->isInlineAsm()) continue;
      if (!isa<CallInst>(call) || !StringRef(cast<InlineAsm>(call->getCalledOperand())->getAsmString()).trim().empty())
        throw cruller::Error("'", function.getName().str(), "' has inline assembly, which is not supported");
      pass_values_through(*cast<CallInst>(call));
    }
  }
}

}  // namespace cruller::jit

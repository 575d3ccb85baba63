#include "jit/cpu/primitives/requirements.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "jit/ir/calls.h"

namespace cruller::jit {

using namespace llvm;

constexpr std::string_view require_name = "__cruller_require";

void require(IRBuilder<>& builder, Value* condition) {
  FunctionCallee check = builder.GetInsertBlock()->getModule()->getOrInsertFunction(require_name, builder.getVoidTy(),
                                                                                    builder.getInt1Ty());
  cast<Function>(check.getCallee())->setOnlyAccessesInaccessibleMemory();
  builder.CreateCall(check, condition);
}

void branch_on_requirements(ArrayRef<CallBase*> calls, BasicBlock& declined) {
  for (CallBase* requirement : calls) {
    if (!is_call_to(*requirement, require_name)) continue;
    BasicBlock* before = requirement->getParent();
    BasicBlock* after = before->splitBasicBlock(requirement);
    before->getTerminator()->eraseFromParent();
    IRBuilder<>(before).CreateCondBr(requirement->getArgOperand(0), after, &declined, likely(declined.getContext()));
    requirement->eraseFromParent();
  }
}

MDNode* likely(LLVMContext& context) { return MDBuilder(context).createLikelyBranchWeights(); }

}  // namespace cruller::jit

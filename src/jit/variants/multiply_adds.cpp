#include "jit/variants/multiply_adds.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace cruller::jit {

void settle_multiply_adds(Job& job) {
  using namespace llvm;
  const bool device_fuses = job.target.has(Feature::fused_multiply_add);
  for (Function& function : job.module) {
    if (function.getIntrinsicID() != Intrinsic::fmuladd) continue;
    for (User* user : make_early_inc_range(function.users())) {
      auto* call = cast<CallInst>(user);
      if (call->hasAllowReassoc()) continue;  // With relaxed maths, either will do.
      IRBuilder<> builder(call);
      builder.setFastMathFlags(call->getFastMathFlags());
      Value *a = call->getArgOperand(0), *b = call->getArgOperand(1), *c = call->getArgOperand(2);
      call->replaceAllUsesWith(device_fuses ? builder.CreateIntrinsic(Intrinsic::fma, call->getType(), {a, b, c})
                                            : builder.CreateFAdd(builder.CreateFMul(a, b), c));
      call->eraseFromParent();
    }
  }
}

}  // namespace cruller::jit

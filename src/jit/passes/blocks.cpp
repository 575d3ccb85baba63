#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "jit/passes/dialect.h"

namespace cruller::jit {

void lower_blocks(llvm::Module& module) {
  using namespace llvm;
  for (Function& function : module) {
    function.replaceUsesWithIf(Constant::getNullValue(function.getType()), [](Use& use) {
      auto* call = dyn_cast<CallInst>(use.getUser());
      return !isa<BlockAddress>(use.getUser()) && !(call && call->isCallee(&use));
    });
  }
}

}  // namespace cruller::jit

// A fast packet checks what it assumes, and declines to run if that does not hold.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace cruller::jit {

/// Makes the packet decline unless `condition` holds. It must come before the packet has any effect.
void require(llvm::IRBuilder<>& builder, llvm::Value* condition);

/// Turns each `__cruller_require` among `calls` into a branch to `declined`, which has no phis.
void branch_on_requirements(llvm::ArrayRef<llvm::CallBase*> calls, llvm::BasicBlock& declined);

/// Branch weights that favour the true edge.
llvm::MDNode* likely(llvm::LLVMContext& context);

}  // namespace cruller::jit

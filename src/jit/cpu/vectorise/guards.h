#pragma once

#include <llvm/IR/IRBuilder.h>

namespace cruller::jit {

/// Makes a region's x ids those of the packet's first lane plus the lane's number, so that its parameters are uniform.
void spread_ids(llvm::Function& region, unsigned lanes);

/// Away from the edges of an image, a bounds check goes the same way in every lane, a clamp does nothing, and a
/// division by the width gives the same row. This assumes as much wherever the packet can check it before it starts,
/// which it does by `__cruller_require`. Returns how many instructions it simplified.
unsigned assume_interior(llvm::Function& region, unsigned lanes);

/// Makes the packet decline unless `condition` holds. It must come before the packet has any effect.
void require(llvm::IRBuilder<>& builder, llvm::Value* condition);

/// Turns each `__cruller_require` in `function` into a branch to `declined`, which has no phis.
void branch_on_requirements(llvm::Function& function, llvm::BasicBlock& declined);

/// Branch weights that favour the true edge.
llvm::MDNode* likely(llvm::LLVMContext& context);

}  // namespace cruller::jit

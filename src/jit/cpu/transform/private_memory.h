#pragma once

#include <llvm/IR/IRBuilder.h>

namespace cruller::jit {

/// Hands out an item function's scratch memory. A place of n bytes for each work-item is one run of n * capacity.
/// Returns the place's offset, counted in bytes for each work-item.
uint64_t reserve_scratch(llvm::Function& item, uint64_t size, llvm::Align alignment);

/// The address of this work-item's `size` bytes in the place at `offset`, an i64.
llvm::Value* scratch_address(llvm::IRBuilder<>& builder, llvm::Value* offset, uint64_t size);

/// Moves the variables that are still in memory to scratch. Where it can, it interleaves the work-items' arrays, so
/// that one element of each is a vector.
void move_private_variables(llvm::Function& item);

}  // namespace cruller::jit

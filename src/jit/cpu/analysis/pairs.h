#pragma once

#include <llvm/IR/Function.h>

namespace cruller::jit {

/// A compare-and-swap, or a sum with its overflow, gives a struct. This takes each apart where it is made, so that
/// none passes through a phi or a barrier.
void split_pairs(llvm::Function& function);

}  // namespace cruller::jit

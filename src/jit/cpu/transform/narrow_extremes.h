#pragma once

#include <llvm/IR/Function.h>

namespace cruller::jit {

/// Takes minima and maxima of widened values before they are widened, as a sorting network of bytes needs. LLVM does
/// that only for a value with one use. Returns how many.
unsigned narrow_extremes(llvm::Function& item);

}  // namespace cruller::jit

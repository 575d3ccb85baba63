// A pixel of three channels reaches us in pieces: `vload3` and `vstore3` go element by element, and Clang widens a
// variable to four. Whole, the pixels of a row are as contiguous as those of one channel, and need no shuffles.
#pragma once

#include <llvm/IR/Function.h>

namespace cruller::jit {

/// Makes one access of the three that fill or empty a vector, and drops fourth elements that nothing reads. It
/// does so only if each work-item's pixels follow its neighbour's.
void join_three_vectors(llvm::Function& item);

}  // namespace cruller::jit

#pragma once

#include <llvm/IR/IRBuilder.h>

namespace cruller::jit {

/// Away from the edges of an image, a bounds check goes the same way in every lane, a clamp does nothing, and a
/// division by the width gives the same row. A coordinate that would be reflected or replaced is not. This assumes
/// as much wherever the packet can check it before it starts, for every round of a loop too, which it does by
/// `__cruller_require`. Returns how many instructions it simplified.
unsigned assume_interior(llvm::Function& packet);

}  // namespace cruller::jit

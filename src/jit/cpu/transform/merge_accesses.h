#pragma once

#include <llvm/IR/Function.h>

namespace cruller::jit {

/// Where each work-item loads or stores several neighbouring elements, and the next work-item's lie further on, makes
/// them one access of a vector. The packet then moves whole registers, not a few elements of each.
/// A fast packet may also require that its buffers do not overlap. Returns how many vectors it made.
unsigned merge_neighbouring_accesses(llvm::Function& packet);

}  // namespace cruller::jit

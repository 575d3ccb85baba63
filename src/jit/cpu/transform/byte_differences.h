#pragma once

#include <llvm/IR/Function.h>

namespace cruller::jit {

/// Finds sums of the differences of bytes, the heart of any search for motion, among a packet's additions. Returns how
/// many.
unsigned find_byte_differences(llvm::Function& region);

}  // namespace cruller::jit

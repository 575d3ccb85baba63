// Atomic additions to a few counters in global memory, as in a histogram, are slow, and slower the more threads there
// are. If the kernel never looks at the counters, each thread adds to its own and hands in the sums when its span ends.
// It could also look through another argument, so this is done only in a launch whose buffers are apart.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace cruller::jit {

/// The first `count` 32-bit elements of an argument have stand-ins, from element `start` of Param::tallies.
struct Tally {
  unsigned argument = 0;
  unsigned start = 0;
  unsigned count = 0;
};

/// Its copies for images use the same tallies.
void redirect_to_tallies(llvm::Function& item);
std::vector<Tally> tallies_of(const llvm::Function& function);

/// Returns the zeroed memory for Param::tallies.
llvm::Value* start_tallies(llvm::IRBuilder<>& builder, llvm::ArrayRef<Tally> tallies);
void hand_in_tallies(llvm::IRBuilder<>& builder, llvm::ArrayRef<Tally> tallies, llvm::Value* memory,
                     llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace cruller::jit

// One step of splitting an address. addresses.h takes all the steps.
#pragma once

#include <llvm/IR/Instruction.h>

#include <optional>

namespace cruller::jit {

/// A sum of values, each times a factor, and of a constant. An integer sum wraps at its own width.
struct LinearSum {
  llvm::SmallVector<std::pair<llvm::Value*, int64_t>, 2> terms;  ///< A GEP's pointer comes first.
  int64_t constant = 0;
};

/// The sum of its own operands that `value` is, if it is one.
std::optional<LinearSum> linear_sum(llvm::Value* value, const llvm::DataLayout& layout);
inline std::optional<LinearSum> linear_sum(llvm::Instruction& instruction) {
  return linear_sum(&instruction, instruction.getDataLayout());
}

/// A pointer that is sure to be in the same buffer as `pointer`, and is defined wherever that is; or null. Only from
/// such a one does an offset fit 32 bits: the steps between the two may lead anywhere.
llvm::Value* anchor_of(llvm::Value* pointer);
/// Whether it may point into a buffer of 2 GiB or more, and so has no anchor.
bool may_reach_far(const llvm::Value* pointer);

}  // namespace cruller::jit

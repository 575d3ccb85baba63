// Runs every work-item of one group of a fixed size, on terms in the place of values. Local and private memory vanish:
// what is left is what each work-item stores in global memory, as an expression in what the group loads from there.
#pragma once

#include "jit/cpu/analysis/terms.h"

namespace cruller::jit {

struct TracedStore {
  TermRef address;
  TermRef value;
};

struct GroupTrace {
  std::vector<std::vector<TracedStore>> stores;  ///< For each work-item, with x fastest.
  uint64_t steps = 0;                            ///< The instructions that were run.
};

/// Nothing if a branch or a place in local memory depends on data, if the kernel writes an argument that it reads, or
/// if it has other effects. The trace holds for a launch with no global offset whose buffers are apart, in the groups
/// that `terms` then bounds.
std::optional<GroupTrace> trace_group(llvm::Function& item, unsigned width, unsigned height, Terms& terms);

}  // namespace cruller::jit

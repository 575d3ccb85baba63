// Turns a function's edges into the EU's branches.
//
// A lane that takes a forward branch waits at its target, while the thread goes on with the others. When none is left,
// the thread skips to the nearest block where some may wait. So no block runs with every lane off, and scalar code
// needs no mask. A branch that all lanes take alike is a plain jump, unless it would pass lanes that wait.
#pragma once

#include <optional>
#include <vector>

#include "gen/ir/ir.h"
#include "gen/select/uniformity.h"

namespace cruller::gen {

struct PlannedBranch {
  const llvm::Value* condition = nullptr;  ///< Null if it is always taken.
  bool taken_if = true;
  bool by_lane = false;  ///< `goto` or `while`, rather than `jmpi`.
  uint32_t target = 0;
};

struct PlannedBlock {
  llvm::BasicBlock* source = nullptr;  ///< Null for one that only joins or branches.
  std::optional<PlannedBranch> branch{};
  bool joins = false;
  std::optional<uint32_t> next_join{};  ///< The nearest later block at which lanes may be waiting meanwhile.
};

/// Without `goto`, the function must be structured: each forward branch skips a nested run of blocks.
std::vector<PlannedBlock> plan_flow(const Uniformity& uniformity, const Generation& generation);

}  // namespace cruller::gen

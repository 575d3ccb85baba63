// A kernel with barriers is cut into regions, each from its start or a barrier to the next barrier or its end. The
// driver runs a region for every work-item of a group before it starts the next.
#pragma once

#include <optional>
#include <vector>

#include "jit/cpu/primitives/collectives.h"

namespace cruller::jit {

/// A value in the group's state. Offset 0 of the next state holds the number of the region to run next, as an i32.
struct StateSlot {
  uint64_t offset = 0;
  llvm::Type* type = nullptr;
  std::optional<Combine> total;  ///< Set if it is a collective's running total.
};

inline constexpr uint64_t state_alignment = 128;

/// Replaces `item` with an item function for each region, unless it has no barrier and is itself the only one. Among a
/// region's Note::successors, 0 stands for the kernel's end, since region 0 is never one.
void split_at_barriers(llvm::Function& item);

/// What a region may write in the next state.
std::vector<StateSlot> saves_of(const llvm::Function& region);

}  // namespace cruller::jit

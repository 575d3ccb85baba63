// A kernel with barriers is cut into regions, each from its start or a barrier to the next barrier or its end. The
// driver runs a region for every work-item of a group before it starts the next.
#pragma once

#include <optional>
#include <vector>

#include "jit/cpu/collectives.h"
#include "jit/cpu/private_memory.h"

namespace cruller::jit {

/// A value in the group's state. Offset 0 of the next state holds the number of the region to run next, as an i32.
struct StateSlot {
  uint64_t offset = 0;
  llvm::Type* type = nullptr;
  std::optional<Combine> total;  ///< Set if it is a collective's running total.
};

struct Region {
  llvm::Function* function = nullptr;  ///< An item function with no barrier.
  std::vector<StateSlot> saves;        ///< What it may write in the next state.
  std::vector<unsigned> successors;    ///< Region 0 is never one, so 0 stands for the kernel's end.
};

struct Regions {
  std::vector<Region> list;
  uint64_t state_size = sizeof(uint32_t);
};

inline constexpr uint64_t state_alignment = 128;

/// Consumes `item`, unless it has no barrier and is itself the only region.
Regions split_at_barriers(llvm::Function& item, Scratch& scratch);

}  // namespace cruller::jit

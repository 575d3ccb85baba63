#pragma once

#include "common/cpu_abi.h"
#include "jit/cpu/transform/regions.h"
#include "jit/cpu/transform/tallies.h"

namespace cruller::jit {

/// A function that runs `lanes` neighbouring work-items of a row. Its parameters are those of the first of them.
struct PacketFunction {
  llvm::Function* function = nullptr;
  unsigned lanes = 1;
  cpu::ImageClass images = cpu::ImageClass::any;
};

/// The ways to run one region.
struct RegionCode {
  /// Tried in order where a row has enough work-items left. One may decline, by way of `__cruller_require`.
  std::vector<PacketFunction> fast;
  /// Runs anything. If it has several lanes, a last parameter says how many work-items are left in the row.
  PacketFunction general;
  /// It has one fast packet, and its work-items may run in any order, so each column of packets runs in turn.
  bool runs_by_column = false;
  llvm::Function* busy_items = nullptr;  ///< See busy_items.h.
  std::vector<StateSlot> saves;
  llvm::SmallVector<unsigned> successors;
};

/// See fuse_groups.h.
struct FusedCode {
  PacketFunction packet;
  llvm::Function* serves_group = nullptr;  ///< Null if the kernel has no such code.
  unsigned width = 0, height = 0;
};

struct KernelPlan {
  FusedCode fused;
  uint64_t state_size = sizeof(uint32_t);
  uint64_t private_memory_size = 0;
  unsigned most_lanes = 1;
  std::vector<Tally> tallies;
  std::vector<RegionCode> code;  ///< For each region.
  bool ignores_groups = false;
  bool is_turned = false;  ///< See Note::turned.
  bool has_barriers = false;
  bool has_sub_groups = false;  ///< Then a group is one row, as sub_groups.h says.
};

/// Gathers what the passes have made and noted for each of a module's kernels.
std::vector<KernelPlan> read_plans(llvm::Module& module, size_t kernels);

}  // namespace cruller::jit

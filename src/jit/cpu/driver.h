#pragma once

#include "common/program_binary.h"
#include "jit/cpu/regions.h"
#include "jit/cpu/tallies.h"
#include "jit/passes/image_classes.h"

namespace cruller::jit {

/// A function that runs `lanes` neighbouring work-items of a row. Its parameters are those of the first of them.
struct PacketFunction {
  llvm::Function* function = nullptr;
  unsigned lanes = 1;
  ImageClass images = ImageClass::any;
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
};

struct KernelPlan {
  Regions regions;
  std::vector<Tally> tallies;
  std::vector<RegionCode> code;  ///< For each region.
  bool ignores_groups = false;
  bool flushes_denormals = false;
  bool has_sub_groups = false;  ///< Then a group is one row, as sub_groups.h says.
};

/// Builds the kernel's cpu::Entry: the loops over a span, with the plan's functions inlined, which consumes them.
llvm::Function& build_driver(llvm::Module& module, const KernelInfo& kernel, const KernelPlan& plan);

}  // namespace cruller::jit

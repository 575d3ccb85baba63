#include "jit/cpu/costs.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include "jit/cpu/item_function.h"

namespace cruller::jit {

using namespace llvm;

uint32_t estimate_cost(Function& item) {
  constexpr uint64_t assumed_trips_log2 = 5;
  const DominatorTree dominators(item);
  const LoopInfo loops(dominators);
  uint64_t cost = 0;
  for (BasicBlock& block : item) cost += block.size() << std::min(loops.getLoopDepth(&block), 4U) * assumed_trips_log2;
  return std::min<uint64_t>(cost, UINT32_MAX);
}

unsigned choose_lanes(Function& region, const KernelInfo& kernel, bool ignores_groups, Isa isa) {
  const unsigned size = region.getInstructionCount();
  unsigned lanes = size < 60 ? 32 : size < 400 ? 16 : 8;
  lanes = std::clamp(lanes * isa.words() / 8, 8U, 32U);
  if (kernel.required_group_size[0] != 0 && !ignores_groups)
    return std::clamp(bit_floor(kernel.required_group_size[0]), 8U, lanes);
  const bool has_rows =
      !param(region, Param::local_id, 1)->use_empty() || !param(region, Param::global_id, 1)->use_empty();
  return !ignores_groups && has_rows ? std::min(lanes, 16U) : lanes;
}

}  // namespace cruller::jit

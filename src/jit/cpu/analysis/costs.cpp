#include "jit/cpu/analysis/costs.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/ir/item.h"

namespace cruller::jit {

using namespace llvm;

/// The bytes that suffice for nearly all the values from which it computes what it stores: 1, 2 or 4.
static unsigned usual_value_size(Function& region) {
  SetVector<Value*> values;
  for (Instruction& store : instructions(region)) {
    if (isa<StoreInst>(store)) values.insert(store.getOperand(0));
  }
  std::array<unsigned, 3> counts{};
  for (size_t i = 0; i < values.size(); ++i) {
    auto* step = dyn_cast<Instruction>(values[i]);
    if (!step || !step->getType()->isSized()) continue;
    ++counts[std::min(Log2_64_Ceil(region.getDataLayout().getTypeStoreSize(step->getType())), 2U)];
    if (!isa<LoadInst>(step)) values.insert(step->op_begin(), step->op_end());
  }
  const unsigned few = (counts[0] + counts[1] + counts[2]) / 4;
  return counts[2] > few ? 4 : counts[1] + counts[2] > few ? 2 : 1;
}

uint32_t estimate_cost(Function& item) {
  constexpr uint64_t assumed_trips_log2 = 5;
  const DominatorTree dominators(item);
  const LoopInfo loops(dominators);
  uint64_t cost = 0;
  for (BasicBlock& block : item) cost += block.size() << std::min(loops.getLoopDepth(&block), 4U) * assumed_trips_log2;
  return std::min<uint64_t>(cost, UINT32_MAX);
}

bool uses_rows(Function& item) {
  return !param(item, Param::local_id, 1)->use_empty() || !param(item, Param::global_id, 1)->use_empty();
}

unsigned likely_row_length(Function& item, const KernelInfo& kernel, bool ignores_groups) {
  if (ignores_groups) return 32;
  if (kernel.required_group_size[0] != 0) return std::clamp(bit_floor(kernel.required_group_size[0]), 8U, 32U);
  return uses_rows(item) ? 16 : 32;  // Tiles are most often 16 wide. A variant knows.
}

unsigned choose_lanes(Function& region, const Target& target) {
  // Several registers of lanes hide latency and share the scalar work, until they no longer fit.
  constexpr unsigned long_region = 400, very_long_region = 1500;
  const unsigned size = region.getInstructionCount();
  unsigned widest = 1;
  for (Instruction& instruction : instructions(region)) {
    // A vector that is carried from block to block takes registers as one in memory does.
    if (isa<PHINode>(instruction) && instruction.getType()->isVectorTy())
      widest = std::max<unsigned>(widest, region.getDataLayout().getTypeStoreSize(instruction.getType()));
    if (!isa<LoadInst, StoreInst>(instruction) || isa<Argument>(getLoadStorePointerOperand(&instruction))) continue;
    widest = std::max<unsigned>(widest, region.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction)));
  }
  const unsigned registers = size > very_long_region || widest > 8 ? 1
                             : size > long_region                  ? 1 + (target.vector_bytes > 32)
                             : size > 80                           ? 2
                                                                   : 4;
  // Narrow values take more lanes to fill a register.
  const unsigned filled = target.vector_bytes / usual_value_size(region);
  return std::clamp(std::max(registers * target.vector_bytes / 4, filled), 8U, 32U);
}

}  // namespace cruller::jit

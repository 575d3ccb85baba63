#include "jit/cpu/analysis/costs.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/ir/item.h"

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

bool uses_rows(Function& item) {
  return !param(item, Param::local_id, 1)->use_empty() || !param(item, Param::global_id, 1)->use_empty();
}

unsigned likely_row_length(Function& item, const KernelInfo& kernel, bool ignores_groups) {
  if (ignores_groups) return 32;
  if (kernel.required_group_size[0] != 0) return std::clamp(bit_floor(kernel.required_group_size[0]), 8U, 32U);
  if (!uses_rows(item)) return 32;
  // Tiles are most often 16 wide. A kernel that is written for 8 shows it by scaling its group's number.
  for (User* user : param(item, Param::group_id)->users()) {
    using namespace PatternMatch;
    if (match(user, m_Shl(m_Value(), m_SpecificInt(3)))) return 8;
  }
  return 16;
}

unsigned choose_lanes(Function& region, const Target& target) {
  // Several registers of lanes hide latency and share the scalar work, until they no longer fit.
  constexpr unsigned long_region = 400, very_long_region = 1500;
  const unsigned size = region.getInstructionCount();
  unsigned widest = 1;
  for (Instruction& instruction : instructions(region)) {
    if (!isa<LoadInst, StoreInst>(instruction) || isa<Argument>(getLoadStorePointerOperand(&instruction))) continue;
    widest = std::max<unsigned>(widest, region.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction)));
  }
  const unsigned registers = size > very_long_region || widest > 8 ? 1
                             : size > long_region                  ? 1 + (target.vector_bytes > 32)
                             : size > 80                           ? 2
                                                                   : 4;
  return std::clamp(registers * target.vector_bytes / 4, 8U, 32U);
}

}  // namespace cruller::jit

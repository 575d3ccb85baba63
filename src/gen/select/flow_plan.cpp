#include "gen/select/flow_plan.h"

#include <llvm/IR/Instructions.h>

#include "common/error.h"

namespace cruller::gen {
namespace {

/// Lays the blocks out, with at most one branch at the end of each.
std::vector<PlannedBlock> lay_out_blocks(const Uniformity& uniformity, bool own_landings) {
  const auto& order = uniformity.order();
  std::vector<PlannedBlock> plan;
  llvm::DenseMap<const llvm::BasicBlock*, uint32_t> placed;
  llvm::DenseMap<const llvm::BasicBlock*, std::vector<uint32_t>> arrivals;
  for (size_t i = 0; i < order.size(); ++i) {
    for (const uint32_t from : llvm::reverse(arrivals[order[i]])) {
      plan[from].branch->target = plan.size();
      if (own_landings) plan.emplace_back();
    }
    placed[order[i]] = plan.size();
    plan.push_back({order[i]});
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(order[i]->getTerminator());
    if (!branch) continue;

    const llvm::BasicBlock* next = i + 1 < order.size() ? order[i + 1] : nullptr;
    const auto add = [&](const llvm::BasicBlock* to, PlannedBranch planned) {
      if (plan.back().branch) plan.emplace_back();
      planned.target = placed.lookup(to);
      plan.back().branch = planned;
      if (!placed.contains(to)) arrivals[to].push_back(plan.size() - 1);
    };
    const llvm::BasicBlock* otherwise = branch->getSuccessor(0);
    if (branch->isConditional() && branch->getSuccessor(1) != otherwise) {
      const bool taken_if = otherwise != next && !placed.contains(branch->getSuccessor(1));
      add(branch->getSuccessor(!taken_if), {branch->getCondition(), taken_if, uniformity.varies(branch)});
      otherwise = branch->getSuccessor(taken_if);
    }
    if (otherwise != next) add(otherwise, {});
  }
  return plan;
}

/// Lanes may wait at `target` while any block from `first` up to it runs.
void note_waiting(std::vector<PlannedBlock>& plan, uint32_t first, uint32_t target) {
  for (uint32_t i = first; i < target; ++i) plan[i].next_join = std::min(plan[i].next_join.value_or(target), target);
}

/// The first block that can run after `from`, and before `target`: an earlier one if the branch leaves a loop.
uint32_t earliest_after(const std::vector<PlannedBlock>& plan, uint32_t from, uint32_t target) {
  uint32_t first = from;
  for (uint32_t i = from; i < target; ++i) {
    if (plan[i].branch) first = std::min(first, plan[i].branch->target);
  }
  return first;
}

}  // namespace

std::vector<PlannedBlock> plan_flow(const Uniformity& uniformity, const Generation& generation) {
  std::vector<PlannedBlock> plan = lay_out_blocks(uniformity, !generation.has_goto);
  std::vector<bool> noted(plan.size());
  for (bool changed = true; std::exchange(changed, false);) {
    for (uint32_t i = 0; i < plan.size(); ++i) {
      auto& branch = plan[i].branch;
      if (!branch || noted[i]) continue;
      if (branch->target > i && plan[i].next_join.value_or(branch->target) < branch->target) branch->by_lane = true;
      if (!branch->by_lane) continue;
      noted[i] = changed = true;
      if (branch->target <= i) {
        note_waiting(plan, branch->target, i + 1);  // Those that a `while` has let go wait after it.
      } else {
        note_waiting(plan, earliest_after(plan, i, branch->target), branch->target);
        plan[branch->target].joins = true;
      }
    }
  }
  for (uint32_t i = 0; i < plan.size(); ++i) {
    const auto& branch = plan[i].branch;
    if (!branch || !branch->by_lane || branch->target <= i) continue;
    if (!generation.has_goto && (!branch->condition || plan[i].next_join != branch->target)) {
      throw Error("its control flow cannot be made structured, as ", generation.target, " needs");
    }
    // A `goto` that leaves a loop may skip to the block after the `while`, where no lane need be waiting yet.
    for (uint32_t at = *plan[i].next_join; at < branch->target; at = *plan[at].next_join) plan[at].joins = true;
  }
  return plan;
}

}  // namespace cruller::gen

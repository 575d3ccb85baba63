#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "jit/gen/lowering.h"
#include "jit/ir/stock.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// At SIMD8 a register holds one dword of each work-item, and there are 128.
constexpr uint64_t max_array_elements = 96;
constexpr uint64_t max_unrolled_instructions = 6000;

bool indexes_small_array(const Instruction& instruction, const Loop& loop, ScalarEvolution& evolution) {
  const auto* element = dyn_cast<GetElementPtrInst>(&instruction);
  const auto* array = element ? dyn_cast<AllocaInst>(getUnderlyingObject(element)) : nullptr;
  const auto size = array ? array->getAllocationSize(instruction.getDataLayout()) : std::nullopt;
  if (!size || *size > 4 * max_array_elements) return false;
  return any_of(element->indices(), [&](Value* index) {
    return SCEVExprContains(evolution.getSCEV(index), [&](const SCEV* part) {
      return isa<SCEVAddRecExpr>(part) && cast<SCEVAddRecExpr>(part)->getLoop() == &loop;
    });
  });
}

/// Marks the loops, of this nest, whose counter indexes an array. Returns the nest's size once they are unrolled.
uint64_t mark_array_loops(Loop& loop, ScalarEvolution& evolution, bool& any_marked) {
  uint64_t size = 0;
  bool indexes = false;
  for (const BasicBlock* block : loop.blocks()) {
    if (none_of(loop, [&](const Loop* inner) { return inner->contains(block); })) size += block->size();
    indexes |= any_of(
        *block, [&](const Instruction& instruction) { return indexes_small_array(instruction, loop, evolution); });
  }
  for (Loop* inner : loop) size += mark_array_loops(*inner, evolution, any_marked);
  const uint64_t trips = evolution.getSmallConstantTripCount(&loop);
  if (!indexes || trips == 0 || size * trips > max_unrolled_instructions) return size;
  addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
  any_marked = true;
  return size * trips;
}

bool mark_array_loops(Function& kernel) {
  DominatorTree dominators(kernel);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl no_library;
  TargetLibraryInfo library(no_library);
  AssumptionCache assumptions(kernel);
  ScalarEvolution evolution(kernel, library, assumptions, dominators, loops);
  bool any_marked = false;
  for (Loop* loop : loops) mark_array_loops(*loop, evolution, any_marked);
  return any_marked;
}

}  // namespace

void unroll_array_loops(Function& kernel) {
  using enum Stock;
  if (none_of(kernel.getEntryBlock(), [](const Instruction& instruction) { return isa<AllocaInst>(instruction); }))
    return;
  if (mark_array_loops(kernel)) run_passes(kernel, {rotate_and_unroll, simplify_cfg, sroa, early_cse, instcombine});
}

}  // namespace cruller::jit

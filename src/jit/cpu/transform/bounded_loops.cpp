#include "jit/cpu/transform/bounded_loops.h"

#include "jit/ir/loop_unroller.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"

namespace cruller::jit {
namespace {

using namespace llvm;

bool is_short_search(const Loop& loop, unsigned rounds) {
  const BasicBlock& body = *loop.getHeader();
  return rounds <= 16 && loop.getNumBlocks() == 1 && body.size() <= 16 &&
         none_of(body, [](const Instruction& step) { return step.mayReadOrWriteMemory(); });
}

/// Whether a group's work-items share out a few rounds each, as in `for (i = me; i < count; i += size)`.
bool is_shared_out(const Loop& loop, unsigned rounds, ScalarEvolution& evolution) {
  constexpr unsigned most_rounds = 4, largest_result = 2000;
  size_t size = 0;
  for (const BasicBlock* block : loop.blocks()) size += block->size();
  return rounds <= most_rounds && (rounds - 1) * size <= largest_result &&
         evolution.getSmallConstantTripCount(&loop) == 0;
}

}  // namespace

void unroll_bounded_loops(Function& item) {
  if (note(item, Note::scalar) || !has_cycle(item)) return;
  run_passes(item, {Stock::loop_simplify, Stock::lcssa});
  bool has_unrolled = false;
  {
    LoopUnroller unroller(item);
    const SmallVector<Loop*, 4> loops = unroller.loops.getLoopsInPreorder();
    for (Loop* loop : reverse(loops)) {
      const unsigned rounds = unroller.evolution.getSmallConstantMaxTripCount(loop);
      if (rounds != 0 && (is_short_search(*loop, rounds) || is_shared_out(*loop, rounds, unroller.evolution)))
        has_unrolled |= unroller.unroll(*loop, rounds);
    }
  }
  if (has_unrolled) run_passes(item, {Stock::simplify_cfg, Stock::instcombine});
}

}  // namespace cruller::jit

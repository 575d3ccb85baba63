#include "jit/cpu/transform/bounded_loops.h"

#include "jit/ir/loop_unroller.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"

namespace cruller::jit {

using namespace llvm;

void unroll_bounded_loops(Function& item) {
  constexpr unsigned most_rounds = 16, largest_body = 16;
  if (note(item, Note::scalar) || !has_cycle(item)) return;
  run_passes(item, {Stock::loop_simplify, Stock::lcssa});
  bool has_unrolled = false;
  {
    LoopUnroller unroller(item);
    for (Loop* loop : unroller.loops.getLoopsInPreorder()) {
      const BasicBlock& body = *loop->getHeader();
      if (loop->getNumBlocks() > 1 || body.size() > largest_body ||
          any_of(body, [](const Instruction& step) { return step.mayReadOrWriteMemory(); }))
        continue;
      const unsigned rounds = unroller.evolution.getSmallConstantMaxTripCount(loop);
      if (rounds != 0 && rounds <= most_rounds) has_unrolled |= unroller.unroll(*loop, rounds);
    }
  }
  if (has_unrolled) run_passes(item, {Stock::simplify_cfg, Stock::instcombine});
}

}  // namespace cruller::jit

#include "jit/cpu/transform/strided_loops.h"

#include <llvm/IR/PatternMatch.h>

#include "jit/cpu/primitives/names.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// That no round has `end` among the values that it tests, and that none of those wraps.
Value* never_straddles(KnownValues& values, const Known& start, const Known& stride, const Known& end,
                       bool tests_next) {
  IRBuilder<>& builder = values.builder;
  Value* holds = values.both(values.both(start.holds, stride.holds), end.holds);
  const auto as_word = [&](Value* value, unsigned bits) {
    value = builder.CreateFreeze(value);
    holds = values.both(holds, builder.CreateICmpULT(value, ConstantInt::get(value->getType(), 1 << bits)));
    return builder.CreateTrunc(value, builder.getInt32Ty());
  };
  Value* low = as_word(values.least(start), 29);
  Value* step = as_word(stride.first, 29);
  Value* last = builder.CreateSub(as_word(end.first, 30), builder.getInt32(1));
  if (tests_next) low = builder.CreateAdd(low, step);
  Value* room = builder.CreateSub(last, low);
  Value* left = builder.CreateURem(room, builder.CreateBinaryIntrinsic(Intrinsic::umax, step, builder.getInt32(1)));
  Value* passes = builder.CreateICmpUGE(left, builder.getInt32(start.highest() - start.lowest()));
  return values.both(holds, builder.CreateOr(builder.CreateIsNeg(room), passes));
}

void mark_loads(const Loop& loop) {
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& load : make_filter_range(*block, IsaPred<LoadInst>))
      load.setMetadata(striding_mark, MDNode::get(load.getContext(), {}));
  }
}

}  // namespace

std::optional<SharedExit> share_exit(KnownValues& values, const Loop& loop) {
  BasicBlock *before = nullptr, *latch = nullptr;
  ICmpInst* test = loop.getLatchCmpInst();
  if (!test || !test->hasOneUse() || !loop.getIncomingAndBackEdge(before, latch)) return {};
  // Each of these changes as a value passes from one below the end to the end.
  if (!ICmpInst::isLT(test->getPredicate()) && !ICmpInst::isGE(test->getPredicate())) return {};
  for (PHINode& counter : loop.getHeader()->phis()) {
    Value *next = counter.getIncomingValueForBlock(latch), *step = nullptr;
    const bool tests_next = test->getOperand(0) == next;
    if ((!tests_next && test->getOperand(0) != &counter) || !match(next, m_c_Add(m_Specific(&counter), m_Value(step))))
      continue;
    const std::optional<Known> start = values.find(counter.getIncomingValueForBlock(before)),
                               stride = values.find(step), end = values.find(test->getOperand(1));
    if (!start || !stride || !end || start->is_uniform() || start->drift[0] || !start->is_compact() ||
        !stride->is_fixed() || !end->is_fixed())
      return {};
    const auto* constant = dyn_cast<ConstantInt>(stride->first);
    if (constant ? constant->getValue().slt(8 * (start->highest() - start->lowest())) : !start->is_global) return {};

    if (start->is_global) mark_loads(loop);
    IRBuilder<> inside(&counter);
    PHINode* shared = inside.CreatePHI(counter.getType(), 2);
    inside.SetInsertPoint(latch->getTerminator());
    Value* shared_next = inside.CreateAdd(shared, stride->first);
    shared->addIncoming(values.least(*start), before);
    shared->addIncoming(shared_next, latch);
    return SharedExit{test, inside.CreateICmp(test->getPredicate(), tests_next ? shared_next : shared, end->first),
                      never_straddles(values, *start, *stride, *end, tests_next)};
  }
  return {};
}

}  // namespace cruller::jit

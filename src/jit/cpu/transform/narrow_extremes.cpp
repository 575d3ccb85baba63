#include "jit/cpu/transform/narrow_extremes.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "jit/ir/stock.h"

namespace cruller::jit {
namespace {

using namespace llvm;

bool narrow_extreme(MinMaxIntrinsic& extreme) {
  auto *a = dyn_cast<CastInst>(extreme.getLHS()), *b = dyn_cast<CastInst>(extreme.getRHS());
  if (!a || !b || !isa<ZExtInst, SExtInst>(a) || a->getOpcode() != b->getOpcode() || a->getSrcTy() != b->getSrcTy() ||
      a->getSrcTy()->isIntOrIntVectorTy(1))
    return false;
  // Sign extension keeps both orders. After zero extension, both are the unsigned one.
  const Intrinsic::ID as_unsigned = ICmpInst::isLT(extreme.getPredicate()) ? Intrinsic::umin : Intrinsic::umax;
  IRBuilder<> builder(&extreme);
  Value* narrow = builder.CreateBinaryIntrinsic(isa<ZExtInst>(a) ? as_unsigned : extreme.getIntrinsicID(),
                                                a->getOperand(0), b->getOperand(0));
  extreme.replaceAllUsesWith(builder.CreateCast(a->getOpcode(), narrow, extreme.getType()));
  extreme.eraseFromParent();
  return true;
}

}  // namespace

unsigned narrow_extremes(Function& item) {
  unsigned count = 0;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&item)) {
    for (Instruction& step : make_early_inc_range(*block)) {
      if (auto* extreme = dyn_cast<MinMaxIntrinsic>(&step)) count += narrow_extreme(*extreme);
    }
  }
  if (count != 0) run_passes(item, {Stock::instcombine});
  return count;
}

}  // namespace cruller::jit

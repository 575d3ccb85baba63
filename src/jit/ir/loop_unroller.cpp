#include "jit/ir/loop_unroller.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

namespace cruller::jit {

using namespace llvm;

LoopUnroller::LoopUnroller(Function& function)
    : dominators(function),
      loops(dominators),
      assumptions(function),
      library(any_library),
      evolution(function, library, assumptions, dominators, loops) {}

bool LoopUnroller::unroll(Loop& loop, unsigned count) {
  const Function& function = *loop.getHeader()->getParent();
  const TargetTransformInfo costs(function.getDataLayout());
  OptimizationRemarkEmitter unheard(&function);
  UnrollLoopOptions options{};
  options.Count = count;
  options.Runtime = options.AllowExpensiveTripCount = true;
  return UnrollLoop(&loop, options, &loops, &evolution, &dominators, &assumptions, &costs, &unheard, true) !=
         LoopUnrollResult::Unmodified;
}

}  // namespace cruller::jit

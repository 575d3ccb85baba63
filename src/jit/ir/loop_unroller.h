#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>

namespace cruller::jit {

/// A function's loops and their counts, which `unroll` keeps up to date.
struct LoopUnroller {
  explicit LoopUnroller(llvm::Function& function);

  /// The loop must be in LCSSA and simplified form. Another loop runs any rounds that are left over.
  bool unroll(llvm::Loop& loop, unsigned count);

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::AssumptionCache assumptions;
  llvm::TargetLibraryInfoImpl any_library;
  llvm::TargetLibraryInfo library;
  llvm::ScalarEvolution evolution;
};

}  // namespace cruller::jit

#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <vector>

namespace cruller::gen {

/// Orders a function's blocks, and finds the values that may differ among the lanes that compute them together.
///
/// The function must be reducible, with one latch for each loop, and in LCSSA form: a value that is the same for all
/// lanes in each iteration is then seen after a loop only through a phi, which can differ.
class Uniformity {
 public:
  explicit Uniformity(llvm::Function& function);

  /// Of a branch, whether lanes may go different ways.
  bool varies(const llvm::Value* value) const { return varying_.contains(value); }
  /// Every edge but a loop's last leads forward, each loop's blocks are adjacent, and the one that returns is last.
  const std::vector<llvm::BasicBlock*>& order() const { return order_; }
  const llvm::LoopInfo& loops() const { return loops_; }

 private:
  void order_blocks(llvm::BasicBlock& entry);
  void mark(const llvm::Instruction& instruction);
  void mark_joins(const llvm::BasicBlock& branch);

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<llvm::BasicBlock*> order_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> position_;
  llvm::DenseSet<const llvm::Value*> varying_;
  std::vector<const llvm::Instruction*> pending_;
};

}  // namespace cruller::gen

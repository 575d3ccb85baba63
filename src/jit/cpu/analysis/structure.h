#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace cruller::jit {

/// Gives a function two-way branches only, and loops with one entry, one latch, and a phi for each value that leaves.
void make_structured(llvm::Function& function);

/// The order in which a packet runs a function's blocks, and which of them only some of its lanes may reach.
///
/// Blocks nest as in the dominator tree, except that one which follows a loop goes under that loop's header. Order and
/// reconvergence come from an acyclic graph, in which a loop's latch leads to the loop's exits instead of its header.
class Structure {
 public:
  struct Node {
    llvm::BasicBlock* parent = nullptr;
    llvm::SmallVector<llvm::BasicBlock*> children;    ///< In the order to run them.
    llvm::SmallVector<llvm::BasicBlock*> after_loop;  ///< A header's children that are outside its loop.
    bool always_runs = false;                         ///< Every lane that runs its parent gets here.
    bool is_masked = false;                           ///< Some of its parent's lanes may get here while others do not.
    bool blends = false;                              ///< Lanes may get here by different edges, or at different times.
    bool loop_diverges = false;                       ///< It heads a loop that lanes may leave at different times.

   private:
    friend Structure;
    unsigned position = 0;
    llvm::SmallVector<llvm::BasicBlock*, 2> next;
    llvm::BasicBlock* join = nullptr;  ///< Its nearest post-dominator, if it has one.
  };

  explicit Structure(llvm::Function& function);

  const Node& operator[](const llvm::BasicBlock* block) const { return nodes_.find(block)->second; }
  llvm::ArrayRef<llvm::BasicBlock*> order() const { return order_; }
  const llvm::LoopInfo& loops() const { return loops_; }

  /// Notes that lanes may go both ways at the end of `block`.
  void mark_divergent(llvm::BasicBlock& block);

 private:
  void sort(llvm::Function& function);
  void find_joins();
  void nest();

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::DenseMap<const llvm::BasicBlock*, Node> nodes_;
  std::vector<llvm::BasicBlock*> order_;
};

}  // namespace cruller::jit

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "jit/gen/lowering.h"

namespace cruller::jit {

void unify_exits(llvm::Function& kernel) {
  llvm::removeUnreachableBlocks(kernel);
  std::vector<llvm::Instruction*> exits;
  for (llvm::BasicBlock& block : kernel) {
    if (llvm::succ_empty(&block)) exits.push_back(block.getTerminator());
  }
  if (exits.size() == 1 && llvm::isa<llvm::ReturnInst>(exits[0])) return;
  auto* exit = llvm::BasicBlock::Create(kernel.getContext(), "exit", &kernel);
  llvm::ReturnInst::Create(kernel.getContext(), exit);
  for (llvm::Instruction* old : exits) {
    llvm::BranchInst::Create(exit, old);
    old->eraseFromParent();
  }
}

void split_latch_exits(llvm::Function& kernel) {
  const llvm::DominatorTree dominators(kernel);
  std::vector<std::pair<llvm::Instruction*, unsigned>> edges;
  for (llvm::BasicBlock& block : kernel) {
    llvm::Instruction* branch = block.getTerminator();
    for (unsigned i = 0; i < 2 && branch->getNumSuccessors() == 2; ++i) {
      if (dominators.dominates(branch->getSuccessor(1 - i), &block) && !branch->getSuccessor(i)->phis().empty())
        edges.emplace_back(branch, i);
    }
  }
  for (const auto& [branch, index] : edges) llvm::SplitCriticalEdge(branch, index);
}

}  // namespace cruller::jit

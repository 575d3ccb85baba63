#include "gen/select/uniformity.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <map>

#include "gen/select/primitives.h"

namespace cruller::gen {
namespace {

bool always_varies(const llvm::Instruction& instruction) {
  const PrimitiveFacts* facts = primitive_called(instruction);
  return facts ? facts->result == PrimitiveFacts::varying
               : llvm::isa<llvm::AllocaInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction);
}

bool passes_on_variation(const llvm::Use& use) {
  const PrimitiveFacts* facts = primitive_called(*use.getUser());
  if (!facts) return true;
  return facts->result != PrimitiveFacts::uniform &&
         (facts->primitive != Primitive::shuffle || use.getOperandNo() != 0);
}

}  // namespace

Uniformity::Uniformity(llvm::Function& function) : dominators_(function), loops_(dominators_) {
  order_blocks(function.getEntryBlock());
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (always_varies(instruction)) mark(instruction);
  }
  while (!pending_.empty()) {
    const llvm::Instruction* instruction = pending_.back();
    pending_.pop_back();
    if (instruction->isTerminator()) mark_joins(*instruction->getParent());
    for (const llvm::Use& use : instruction->uses()) {
      if (passes_on_variation(use)) mark(*llvm::cast<llvm::Instruction>(use.getUser()));
    }
  }
}

void Uniformity::order_blocks(llvm::BasicBlock& entry) {
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> edges_left;
  const auto leads_forward = [&](const llvm::BasicBlock* from, const llvm::BasicBlock* to) {
    return !dominators_.dominates(to, from);
  };
  for (llvm::BasicBlock& block : *entry.getParent()) {
    for (const llvm::BasicBlock* next : llvm::successors(&block)) edges_left[next] += leads_forward(&block, next);
  }
  std::vector<llvm::BasicBlock*> ready = {&entry};
  while (!ready.empty()) {
    // The deepest loop that is open is finished first; after that, the latest block to become ready goes first.
    const auto open_depth = [&](const llvm::BasicBlock* block) {
      return loops_.getLoopDepth(block) - loops_.isLoopHeader(block);
    };
    const auto chosen =
        std::max_element(ready.rbegin(), ready.rend(), [&](auto* a, auto* b) { return open_depth(a) < open_depth(b); });
    llvm::BasicBlock* block = *chosen;
    ready.erase(std::next(chosen).base());
    position_[block] = order_.size();
    order_.push_back(block);
    for (llvm::BasicBlock* next : llvm::reverse(llvm::successors(block))) {
      if (!leads_forward(block, next) || --edges_left[next] != 0) continue;
      ready.insert(llvm::succ_empty(next) ? ready.begin() : ready.end(), next);
    }
  }
}

void Uniformity::mark(const llvm::Instruction& instruction) {
  if (varying_.insert(&instruction).second) pending_.push_back(&instruction);
}

/// Follows the lanes of each side of a branch until they all meet. Where two sides meet, the phis differ.
void Uniformity::mark_joins(const llvm::BasicBlock& branch) {
  std::map<unsigned, const llvm::BasicBlock*> sides;  // From a block's position to the side that reaches it.
  const auto join_at = [&](const llvm::BasicBlock* block) {
    for (const llvm::PHINode& phi : block->phis()) mark(phi);
    sides[position_.lookup(block)] = block;
  };
  const auto follow = [&](const llvm::BasicBlock* from, const llvm::BasicBlock* side) {
    for (const llvm::BasicBlock* next : llvm::successors(from)) {
      if (position_.lookup(next) > position_.lookup(from)) {
        const auto [entry, added] = sides.emplace(position_.lookup(next), side ? side : next);
        if (!added && entry->second != side) join_at(next);
      } else if (const llvm::Loop* loop = loops_.getLoopFor(next); loop->contains(&branch)) {
        // Some lanes go round again while others have left, so they leave in different iterations.
        llvm::SmallVector<llvm::BasicBlock*> exits;
        loop->getExitBlocks(exits);
        llvm::for_each(exits, join_at);
      }
    }
  };
  follow(&branch, nullptr);
  while (sides.size() > 1) {
    const auto [position, side] = *sides.begin();
    sides.erase(sides.begin());
    follow(order_[position], side);
  }
}

}  // namespace cruller::gen

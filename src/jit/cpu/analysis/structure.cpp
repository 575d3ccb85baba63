#include "jit/cpu/analysis/structure.h"

#include <llvm/Transforms/Utils/Local.h>

#include "jit/cpu/analysis/pairs.h"
#include "jit/ir/stock.h"

namespace cruller::jit {

using namespace llvm;

void make_structured(Function& function) {
  if (function.size() == 1) return;
  split_pairs(function);
  run_passes(function, {Stock::lower_switch});
  removeUnreachableBlocks(function);
  run_passes(function, {Stock::fix_irreducible, Stock::loop_simplify, Stock::lcssa});
}

Structure::Structure(Function& function) : dominators_(function), loops_(dominators_) {
  for (BasicBlock& block : function) {
    Node& node = nodes_[&block];
    for (BasicBlock* next : successors(&block)) {
      const Loop* loop = loops_.getLoopFor(next);
      if (loop && loop->getHeader() == next && loop->contains(&block)) {
        loop->getExitBlocks(node.next);
      } else {
        node.next.push_back(next);
      }
    }
  }
  sort(function);
  find_joins();
  nest();
}

void Structure::sort(Function& function) {
  SmallPtrSet<BasicBlock*, 32> seen = {&function.front()};
  SmallVector<std::pair<BasicBlock*, size_t>> path = {{&function.front(), 0}};
  while (!path.empty()) {
    auto& [block, visited] = path.back();
    const auto& next = nodes_[block].next;
    if (visited == next.size()) {
      order_.push_back(block);
      path.pop_back();
    } else if (BasicBlock* child = next[next.size() - ++visited]; seen.insert(child).second) {
      path.emplace_back(child, 0);
    }
  }
  std::reverse(order_.begin(), order_.end());
  for (const auto& [position, block] : enumerate(order_)) nodes_[block].position = position;
}

void Structure::find_joins() {
  for (BasicBlock* block : reverse(order_)) {
    Node& node = nodes_[block];
    BasicBlock* join = node.next.empty() ? nullptr : node.next[0];
    for (BasicBlock* other : node.next) {
      while (join && other && join != other) {
        BasicBlock*& earlier = nodes_[join].position < nodes_[other].position ? join : other;
        earlier = nodes_[earlier].join;
      }
      if (!other) join = nullptr;
    }
    node.join = join;
  }
}

void Structure::nest() {
  for (BasicBlock* block : drop_begin(order_)) {
    BasicBlock* parent = dominators_.getNode(block)->getIDom()->getBlock();
    bool follows_loop = false;
    for (const Loop* loop = loops_.getLoopFor(parent); loop && !loop->contains(block); loop = loop->getParentLoop()) {
      parent = loop->getHeader();
      follows_loop = true;
    }
    (follows_loop ? nodes_[parent].after_loop : nodes_[parent].children).push_back(block);
    Node& node = nodes_[block];
    node.parent = parent;
    BasicBlock* certain = parent;
    while (certain && nodes_[certain].position < node.position) certain = nodes_[certain].join;
    node.always_runs = certain == block;
  }
}

void Structure::mark_divergent(BasicBlock& block) {
  BasicBlock* join = nodes_[&block].join;
  for (const Loop* loop = loops_.getLoopFor(&block); loop && !(join && loop->contains(join));
       loop = loop->getParentLoop()) {
    nodes_[loop->getHeader()].loop_diverges = true;
  }
  SmallPtrSet<BasicBlock*, 16> seen;
  SmallVector<BasicBlock*> pending(ArrayRef(nodes_[&block].next));
  while (!pending.empty()) {
    BasicBlock* reached = pending.pop_back_val();
    if (!seen.insert(reached).second) continue;
    Node& node = nodes_[reached];
    if (dominators_.dominates(node.parent, &block)) {
      node.blends = true;
      node.is_masked |= reached != join;
    }
    if (reached != join) append_range(pending, node.next);
  }
}

}  // namespace cruller::jit

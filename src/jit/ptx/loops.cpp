#include "jit/ptx/loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include "jit/ir/address_spaces.h"
#include "jit/ir/item.h"
#include "jit/ir/loop_unroller.h"
#include "jit/ir/stock.h"
#include "jit/ptx/instructions.h"
#include "jit/ptx/textures.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// In instructions. More is allowed where it is the whole loop, and so lets loads move out of the loop round it.
constexpr unsigned unrolled_size = 200, wholly_unrolled_size = 1200;

bool reads_far_memory(const Instruction& instruction) {
  auto* load = dyn_cast<LoadInst>(&instruction);
  return load ? !is_contained({private_space, local_space}, load->getPointerAddressSpace())
              : is_texture_read(instruction);
}

/// `count` is how many turns it makes, or 0 if that is not a constant.
unsigned turns_to_join(const Loop& loop, unsigned count) {
  if (!loop.isInnermost() || !loop.isLoopSimplifyForm() || findStringMetadataForLoop(&loop, "llvm.loop.unroll.disable"))
    return 1;
  size_t size = 0;
  for (const BasicBlock* block : loop.blocks()) {
    if (any_of(*block, involves_neighbours)) return 1;
    size += block->size();
  }
  if (count != 0 && count * size <= wholly_unrolled_size && any_of(*loop.getHeader(), reads_far_memory)) return count;
  return std::clamp<unsigned>(bit_floor(unrolled_size / size), 1, 16);
}

/// Unrolls a loop of one block whose count LLVM cannot tell, such as one that strides by the global size. The tests of
/// several turns are made first, and if all pass those turns run as one block. The loop itself runs the last few.
class LookAhead {
 public:
  explicit LookAhead(const Loop& loop)
      : body_(*loop.getHeader()),
        before_(*loop.getLoopPreheader()),
        branch_(dyn_cast<BranchInst>(body_.getTerminator())) {}

  /// Whether the loop reads memory, and its test depends on none of that.
  bool applies() {
    if (!branch_ || !branch_->isConditional() || !is_contained(successors(branch_), &body_) ||
        none_of(body_, reads_far_memory))
      return false;
    auto need = [&](Value* value) {
      if (auto* source = dyn_cast<Instruction>(value); source && source->getParent() == &body_) test_.insert(source);
    };
    need(branch_->getCondition());
    for (size_t i = 0; i < test_.size(); ++i) {
      Instruction* part = test_[i];
      if (!isa<PHINode>(part) && (part->mayReadFromMemory() || !isSafeToSpeculativelyExecute(part))) return false;
      for_each(part->operands(), need);
    }
    return true;
  }

  void unroll(unsigned turns) {
    BasicBlock* check = BasicBlock::Create(body_.getContext(), "", body_.getParent(), &body_);
    BasicBlock* joined = BasicBlock::Create(body_.getContext(), "", body_.getParent(), &body_);
    before_.getTerminator()->replaceSuccessorWith(&body_, check);
    IRBuilder<> builder(check);
    SmallVector<Value*> start;
    for (PHINode& phi : body_.phis()) {
      PHINode* outer = builder.CreatePHI(phi.getType(), 2);
      const int edge = phi.getBasicBlockIndex(&before_);
      outer->addIncoming(phi.getIncomingValue(edge), &before_);
      phi.setIncomingValue(edge, outer);
      phi.setIncomingBlock(edge, check);
      start.push_back(outer);
    }
    Value* all_go_on = builder.getTrue();
    SmallVector<Value*> state = start;
    for (unsigned turn = 0; turn < turns; ++turn)
      all_go_on = builder.CreateLogicalAnd(all_go_on, copy_turn(builder, state, true));
    builder.CreateCondBr(all_go_on, joined, &body_);

    builder.SetInsertPoint(joined);
    state = start;
    for (unsigned turn = 0; turn < turns; ++turn) copy_turn(builder, state, false);
    builder.CreateBr(check);
    for (auto [outer, last] : zip(start, state)) cast<PHINode>(outer)->addIncoming(last, joined);
  }

 private:
  /// Advances `state`, which is the values of the phis, and returns whether the loop goes on.
  Value* copy_turn(IRBuilder<>& builder, SmallVector<Value*>& state, bool only_test) {
    DenseMap<Value*, Value*> copies;
    auto copy_of = [&](Value* value) { return copies.contains(value) ? copies[value] : value; };
    for (auto [phi, value] : zip(body_.phis(), state)) copies[&phi] = value;
    for (Instruction& instruction : make_range(body_.getFirstNonPHIIt(), branch_->getIterator())) {
      if (only_test && !test_.contains(&instruction)) continue;
      Instruction* copy = builder.Insert(instruction.clone());
      for (Use& operand : copy->operands()) operand.set(copy_of(operand));
      copies[&instruction] = copy;
    }
    for (auto [phi, value] : zip(body_.phis(), state)) value = copy_of(phi.getIncomingValueForBlock(&body_));
    Value* condition = copy_of(branch_->getCondition());
    return branch_->getSuccessor(0) == &body_ ? condition : builder.CreateNot(condition);
  }

  BasicBlock& body_;
  BasicBlock& before_;
  BranchInst* branch_;
  SetVector<Instruction*> test_;
};

}  // namespace

void unroll_short_loops(Function& item) {
  if (!has_cycle(item)) return;
  run_passes(item, {Stock::loop_simplify});
  std::vector<std::pair<LookAhead, unsigned>> uncounted;
  {
    LoopUnroller unroller(item);
    ScalarEvolution& evolution = unroller.evolution;
    for (Loop* loop : unroller.loops.getLoopsInPreorder()) {
      const unsigned count = evolution.getSmallConstantTripCount(loop), turns = turns_to_join(*loop, count);
      if (turns == 1) continue;
      const BasicBlock* latch = loop->getLoopLatch();
      if (evolution.hasLoopInvariantBackedgeTakenCount(loop) ||
          (loop->isLoopExiting(latch) && evolution.getSmallConstantTripCount(loop, latch) != 0)) {
        addStringMetadataToLoop(loop, "llvm.loop.unroll.count", turns == count ? count : std::min(turns, 8U));
      } else if (LookAhead ahead(*loop); ahead.applies()) {
        uncounted.emplace_back(ahead, turns);
      }
    }
  }
  for (auto& [ahead, turns] : uncounted) ahead.unroll(turns);
  run_passes(item, {Stock::unroll_as_marked, Stock::simplify_cfg, Stock::sroa, Stock::early_cse, Stock::instcombine,
                    Stock::licm});
}

bool is_bound_by_divergence(Function& item) {
  if (!has_cycle(item)) return false;
  const LoopInfo loops{DominatorTree(item)};
  if (any_of(item, [&](BasicBlock& block) { return loops[&block] && any_of(block, reads_far_memory); })) return false;
  SetVector<Value*> varying;
  varying.insert(param(item, Param::global_id));
  for (size_t i = 0; i < varying.size(); ++i) {
    auto* branch = dyn_cast<BranchInst>(varying[i]);
    if (const Loop* loop = branch ? loops[branch->getParent()] : nullptr;
        loop && loop->isLoopExiting(branch->getParent()))
      return true;
    varying.insert(varying[i]->user_begin(), varying[i]->user_end());
  }
  return false;
}

}  // namespace cruller::jit

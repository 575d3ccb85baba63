#include "jit/cpu/transform/regions.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetOperations.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "jit/analysis/linear_sums.h"
#include "jit/cpu/analysis/shapes.h"
#include "jit/cpu/transform/private_memory.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/calls.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// A value that takes no more instructions than this is computed again after a barrier, rather than saved. That also
/// keeps its stride in sight of the vectoriser.
constexpr int max_recomputed = 24;
constexpr const char* saves_metadata = "cruller.saves";

class RegionSplitter {
 public:
  explicit RegionSplitter(Function& item) : item_(item), builder_(item.getContext()) {}

  void split() {
    for (CallInst* call : calls_to(item_, "__cruller_group_reduce")) lower_collective(*call, true);
    for (CallInst* call : calls_to(item_, "__cruller_group_scan")) lower_collective(*call, false);
    if (calls_to(item_, "barrier").empty()) return;

    make_structured(item_);
    for (CallInst* barrier : calls_to(item_, "barrier")) resume_at(*barrier->getNextNode());
    find_shapes();
    if (cut_shared_tails()) find_shapes();
    const BlockSet divergent = divergent_blocks([](BasicBlock&) { return true; });
    // The standard forbids it, but programs written for GPUs do return early, and expect the rest of the group to go
    // on.
    may_leave_early_ = any_of(divergent, [&](BasicBlock* block) { return ends_at_barrier(block); });

    carry_values();
    cut();
    set_note(item_, Note::state_size, state_size_);
    extract(item_.getEntryBlock());
    for (BasicBlock* resume : make_first_range(resumes_)) extract(*resume);
    item_.eraseFromParent();
  }

 private:
  using Restored = DenseMap<Value*, Value*>;
  using BlockSet = SmallPtrSet<BasicBlock*, 16>;

  void resume_at(Instruction& first) {
    BasicBlock* resume = first.getParent()->splitBasicBlock(&first);
    resumes_.insert({resume, resumes_.size() + 1});
  }
  bool ends_at_barrier(BasicBlock* block) const { return resumes_.contains(block->getSingleSuccessor()); }

  void find_shapes() {
    Shapes::Seeds in_group, in_row;
    for (Param id : {Param::global_id, Param::local_id, Param::index}) {
      in_row[param(item_, id)] = Shape::strided(2, 1);
      for (unsigned d = 0; d < (id == Param::index ? 1 : 3); ++d) in_group[param(item_, id, d)] = {Shape::varying};
    }
    // Work-items that hear from one another through atomics may each find something else at one address.
    if (any_of(instructions(item_), [](Instruction& step) { return step.isAtomic() && !step.use_empty(); })) {
      for (Instruction& step : instructions(item_)) {
        auto* load = dyn_cast<LoadInst>(&step);
        if (load && !is_contained({private_space, constant_space}, load->getPointerAddressSpace()))
          in_group[load] = in_row[load] = {Shape::varying};
      }
    }
    in_group_.emplace(item_, 2, in_group);
    in_row_.emplace(item_, 2, in_row);
  }

  StateSlot reserve_state(Type* type, std::optional<Combine> total = {}) {
    const DataLayout& layout = item_.getDataLayout();
    Type* stored = total ? FixedVectorType::get(type, accumulator_width) : type;
    const uint64_t offset = alignTo(state_size_, layout.getABITypeAlign(stored));
    state_size_ = offset + layout.getTypeAllocSize(stored);
    return {offset, type, total};
  }

  Value* state_address(Param state, const StateSlot& slot) {
    return builder_.CreatePtrAdd(param(item_, state), builder_.getInt64(slot.offset));
  }

  void lower_collective(CallInst& call, bool is_reduction) {
    Module& module = *item_.getParent();
    Type* type = call.getType();
    builder_.SetInsertPoint(&call);
    const StateSlot slot = reserve_state(type, combination_of(call));
    const std::string_view name = is_reduction ? accumulate_name : scan_name;
    const FunctionCallee step =
        module.getOrInsertFunction(overload_name(name, type), is_reduction ? builder_.getVoidTy() : type,
                                   builder_.getPtrTy(), type, builder_.getInt32Ty());
    Instruction* result = builder_.CreateCall(
        step, {state_address(Param::next_state, slot), call.getArgOperand(0), call.getArgOperand(1)});
    saves_[result] = slot;
    builder_.CreateCall(module.getOrInsertFunction("barrier", builder_.getVoidTy()));
    call.replaceAllUsesWith(is_reduction ? builder_.CreateLoad(type, state_address(Param::state, slot)) : result);
    call.eraseFromParent();
  }

  /// The blocks that only some work-items might reach, because of a branch that `counts`.
  BlockSet divergent_blocks(function_ref<bool(BasicBlock&)> counts) {
    const PostDominatorTree post_dominators(item_);
    BlockSet found;
    for (BasicBlock& block : item_) {
      if (!in_group_->is_divergent(block) || !counts(block)) continue;
      df_iterator_default_set<BasicBlock*> seen;
      seen.insert(post_dominators.getNode(&block)->getIDom()->getBlock());
      for (BasicBlock* next : successors(&block)) {
        for (BasicBlock* reached : depth_first_ext(next, seen)) found.insert(reached);
      }
    }
    return found;
  }

  /// Each region has its own copy of all that it can reach, so code that follows many conditional barriers would be
  /// copied for each. This adds a barrier where too many regions run together. Returns whether it added any.
  bool cut_shared_tails() {
    constexpr size_t most_copies = 3;
    if (resumes_.size() < most_copies) return false;
    df_iterator_default_set<BasicBlock*> before_barrier;
    for (const auto& [resume, number] : resumes_) {
      for (BasicBlock* block : inverse_depth_first_ext(resume->getSinglePredecessor(), before_barrier)) (void)block;
    }
    // Work-items that branch away from every barrier do no harm to the rest.
    const BlockSet divergent = divergent_blocks([&](BasicBlock& block) {
      return all_of(successors(&block), [&](BasicBlock* next) { return before_barrier.contains(next); });
    });
    DenseMap<BasicBlock*, SmallPtrSet<BasicBlock*, 4>> regions_at;
    SmallVector<BasicBlock*> cuts;
    for (BasicBlock* block : in_group_->structure().order()) {
      SmallPtrSet<BasicBlock*, 4> regions;
      for (BasicBlock* before : predecessors(block)) set_union(regions, regions_at[before]);
      const bool cuts_here =
          regions.size() > most_copies && before_barrier.contains(block) && !divergent.contains(block);
      if (cuts_here) cuts.push_back(block);
      if (cuts_here || block->isEntryBlock() || resumes_.contains(block)) regions = {block};
      regions_at[block] = std::move(regions);
    }
    for (BasicBlock* block : cuts) resume_at(*block->getFirstNonPHI());
    return !cuts.empty();
  }

  SmallVector<BasicBlock*> resumes_where_live(Instruction& value) const {
    SmallPtrSet<BasicBlock*, 16> seen = {value.getParent()};
    SmallVector<BasicBlock*> pending, live;
    for (Use& use : value.uses()) pending.push_back(block_of(use));
    while (!pending.empty()) {
      BasicBlock* block = pending.pop_back_val();
      if (!seen.insert(block).second) continue;
      if (resumes_.contains(block)) live.push_back(block);
      append_range(pending, predecessors(block));
    }
    return live;
  }

  static BasicBlock* block_of(Use& use) {
    auto* phi = dyn_cast<PHINode>(use.getUser());
    return phi ? phi->getIncomingBlock(use) : cast<Instruction>(use.getUser())->getParent();
  }

  bool can_recompute(Value* value, int& budget) const {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || in_group_->is_uniform(instruction)) return true;
    if (--budget < 0 || instruction->mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(instruction)) return false;
    if (instruction->getType()->isFPOrFPVectorTy()) return false;
    return all_of(instruction->operands(), [&](Value* operand) { return can_recompute(operand, budget); });
  }

  /// Makes `value` again where the builder stands, which is the start of a region.
  Value* restore(Value* value, Restored& restored) {
    auto* original = dyn_cast<Instruction>(value);
    if (!original) return value;
    if (Value* known = restored.lookup(value)) return known;
    int budget = max_recomputed;
    const bool is_uniform = in_group_->is_uniform(original);
    // An address made of parameters alone stays as it is, which shows what it points into.
    const bool is_plain_address =
        isa<GetElementPtrInst>(original) && none_of(original->operands(), IsaPred<Instruction>);
    if (is_plain_address || (!is_uniform && can_recompute(original, budget))) {
      Instruction* copy = original->clone();
      for (Use& operand : copy->operands()) operand.set(restore(operand, restored));
      return restored[value] = builder_.Insert(copy);
    }

    Value* anchor = kept_anchor(*original);
    Type* type = anchor ? builder_.getInt64Ty() : value->getType();
    const DataLayout& layout = item_.getDataLayout();
    const auto [saved, is_new] = saved_.insert({original, {}});
    if (is_new && is_uniform) saved->second = reserve_state(type);
    if (is_new && !is_uniform)
      saved->second = {
          reserve_scratch(item_, layout.getTypeAllocSize(in_memory(type)), layout.getABITypeAlign(in_memory(type))),
          type,
          {}};
    LoadInst* load = is_uniform ? builder_.CreateLoad(type, state_address(Param::state, saved->second))
                                : builder_.CreateLoad(in_memory(type), item_address(saved->second));
    if (!may_leave_early_) record_stride(*load, in_row_->of(original));
    return restored[value] = anchor ? builder_.CreatePtrAdd(anchor, load) : builder_.CreateTruncOrBitCast(load, type);
  }

  /// A pointer into an argument is saved as its offset, so that it still shows what it points into.
  static Value* kept_anchor(Instruction& value) {
    Value* anchor = value.getType()->isPointerTy() ? anchor_of(&value) : nullptr;
    return isa_and_nonnull<Argument>(anchor) && anchor->getType() == value.getType() ? anchor : nullptr;
  }

  Value* as_saved(Instruction& value, const StateSlot& slot) {
    if (value.getType() == slot.type) return &value;
    Value* start = builder_.CreatePtrToInt(kept_anchor(value), slot.type);
    return builder_.CreateSub(builder_.CreatePtrToInt(&value, slot.type), start);
  }

  /// A vector of bits is packed, so each work-item's would not be its own bytes.
  static Type* in_memory(Type* type) { return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(32) : type; }

  Value* item_address(const StateSlot& slot) {
    return scratch_address(builder_, builder_.getInt64(slot.offset),
                           item_.getDataLayout().getTypeAllocSize(in_memory(slot.type)));
  }

  /// Saves each value that outlives a barrier where it is made, and restores it after the barrier.
  void carry_values() {
    struct Carried {
      Instruction* value;
      SmallVector<Use*> uses;
      SmallVector<BasicBlock*> resumes;
    };
    std::vector<Carried> carried;
    for (Instruction& value : instructions(item_)) {
      SmallVector<BasicBlock*> live = resumes_where_live(value);
      if (!live.empty()) carried.push_back({&value, to_vector(make_pointer_range(value.uses())), std::move(live)});
    }
    DenseMap<BasicBlock*, Restored> restored;
    for (BasicBlock* resume : make_first_range(resumes_)) {
      builder_.SetInsertPoint(&resume->front());
      for (const Carried& one : carried) {
        if (is_contained(one.resumes, resume)) restore(one.value, restored[resume]);
      }
    }
    for (const auto& [value, slot] : saved_) {
      builder_.SetInsertPoint(*value->getInsertionPointAfterDef());
      if (in_group_->is_uniform(value)) {
        saves_[builder_.CreateStore(as_saved(*value, slot), state_address(Param::next_state, slot))] = slot;
      } else {
        Value* bits = builder_.CreateSExtOrBitCast(as_saved(*value, slot), in_memory(slot.type));
        builder_.CreateStore(bits, item_address(slot));
      }
    }
    for (const Carried& one : carried) {
      SSAUpdater updater;
      updater.Initialize(one.value->getType(), one.value->getName());
      updater.AddAvailableValue(one.value->getParent(), one.value);
      for (BasicBlock* resume : one.resumes) updater.AddAvailableValue(resume, restored[resume][one.value]);
      for (Use* use : one.uses) updater.RewriteUseAfterInsertions(*use);
    }
  }

  /// Makes each barrier a return. If work-items may leave early, each notes the region that it waits for.
  void cut() {
    const StateSlot awaited = {may_leave_early_ ? reserve_scratch(item_, 4, Align(4)) : 0, builder_.getInt32Ty(), {}};
    for (BasicBlock& block : item_) {
      const unsigned next = resumes_.lookup(block.getSingleSuccessor());
      if (next == 0 && !isa<ReturnInst, UnreachableInst>(block.getTerminator())) continue;
      builder_.SetInsertPoint(block.getTerminator());
      if (may_leave_early_) builder_.CreateStore(builder_.getInt32(next), item_address(awaited));
      if (next != 0) builder_.CreateStore(builder_.getInt32(next), param(item_, Param::next_state));
      exits_[&block] = next;
      ReplaceInstWithInst(block.getTerminator(), ReturnInst::Create(item_.getContext()));
    }
    for (CallInst* barrier : calls_to(item_, "barrier")) barrier->eraseFromParent();
    if (!may_leave_early_) return;
    for (BasicBlock* resume : make_first_range(resumes_)) {
      BasicBlock* rest = resume->splitBasicBlock(resume->begin());
      if (exits_.contains(resume)) exits_[rest] = exits_.lookup(resume);
      BasicBlock* gone = BasicBlock::Create(item_.getContext(), "", &item_);
      ReturnInst::Create(item_.getContext(), gone);
      resume->getTerminator()->eraseFromParent();
      builder_.SetInsertPoint(resume);
      Value* number = builder_.CreateLoad(awaited.type, item_address(awaited));
      builder_.CreateCondBr(builder_.CreateICmpEQ(number, builder_.getInt32(resumes_.lookup(resume))), rest, gone);
    }
  }

  void extract(BasicBlock& start) {
    SmallSetVector<unsigned, 4> next;
    SmallVector<Metadata*> saves;
    for (BasicBlock* block : depth_first(&start)) {
      if (const auto exit = exits_.find(block); exit != exits_.end()) next.insert(exit->second);
      for (Instruction& instruction : *block) {
        if (const auto save = saves_.find(&instruction); save != saves_.end()) saves.push_back(describe(save->second));
      }
    }
    Function& region = *Function::Create(item_.getFunctionType(), GlobalValue::ExternalLinkage,
                                         item_.getName() + ".region", item_.getParent());
    region.copyAttributesFrom(&item_);
    set_note(region, Note::region, resumes_.lookup(&start));
    set_note(region, Note::successors, next.getArrayRef());
    region.setMetadata(saves_metadata, MDNode::get(item_.getContext(), saves));
    ValueToValueMapTy map;
    for (auto [from, to] : zip(item_.args(), region.args())) {
      map[&from] = &to;
      to.setName(from.getName());
    }
    SmallVector<ReturnInst*> returns;
    if (!start.isEntryBlock()) start.moveBefore(&item_.front());  // The copies keep their order.
    CloneAndPruneIntoFromInst(&region, &item_, &start.front(), map, false, returns);
    if (!note(region, Note::scalar)) run_passes(region, {Stock::simplify_cfg, Stock::instcombine});
  }

  MDNode* describe(const StateSlot& slot) {
    SmallVector<Metadata*, 3> fields = {ConstantAsMetadata::get(builder_.getInt64(slot.offset)),
                                        ConstantAsMetadata::get(PoisonValue::get(slot.type))};
    if (slot.total) fields.push_back(ConstantAsMetadata::get(builder_.getInt32(static_cast<unsigned>(*slot.total))));
    return MDNode::get(item_.getContext(), fields);
  }

  Function& item_;
  IRBuilder<> builder_;
  uint64_t state_size_ = sizeof(uint32_t);
  MapVector<BasicBlock*, unsigned> resumes_;  ///< The block after each barrier, and its region's number.
  std::optional<Shapes> in_group_, in_row_;
  bool may_leave_early_ = false;
  MapVector<Instruction*, StateSlot> saved_;  ///< In the state if it is uniform, or else in scratch.
  DenseMap<Instruction*, StateSlot> saves_;   ///< The instructions that write the next state.
  DenseMap<BasicBlock*, unsigned> exits_;
};

}  // namespace

void split_at_barriers(Function& item) { RegionSplitter(item).split(); }

std::vector<StateSlot> saves_of(const Function& region) {
  std::vector<StateSlot> saves;
  const MDNode* list = region.getMetadata(saves_metadata);
  for (const MDOperand& entry : list ? list->operands() : ArrayRef<MDOperand>()) {
    const auto fields = cast<MDNode>(entry)->operands();
    const auto number = [&](unsigned i) { return mdconst::extract<ConstantInt>(fields[i])->getZExtValue(); };
    StateSlot& slot = saves.emplace_back(StateSlot{number(0), mdconst::extract<Constant>(fields[1])->getType(), {}});
    if (fields.size() > 2) slot.total = static_cast<Combine>(number(2));
  }
  return saves;
}

}  // namespace cruller::jit

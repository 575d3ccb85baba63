#include "jit/ptx/early_loads.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "jit/ir/address_spaces.h"
#include "jit/ptx/textures.h"

namespace cruller::jit {
namespace {

using namespace llvm;

bool may_be_global(const Value* pointer) {
  return pointer->getType()->isPointerTy() &&
         is_contained({global_space, generic_space}, pointer->getType()->getPointerAddressSpace());
}

/// The pointers to global memory through which it may write.
SmallVector<Value*> written_pointers(Instruction& instruction) {
  if (!instruction.mayWriteToMemory()) return {};
  auto* store = dyn_cast<StoreInst>(&instruction);
  SmallVector<Value*> pointers(instruction.operands());
  if (store) pointers = {store->getPointerOperand()};
  if (isa<CallInst>(instruction)) pointers.pop_back();
  erase_if(pointers, [](Value* pointer) { return !may_be_global(pointer); });
  return pointers;
}

/// The arguments that `pointer` may point into. A null among them stands for anything.
SmallVector<const Argument*> arguments_behind(Value* pointer, const KernelInfo& kernel) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return to_vector(map_range(objects, [&](const Value* object) -> const Argument* {
    auto* data = dyn_cast<LoadInst>(object);
    if (!data) return dyn_cast<Argument>(object);
    auto* view = dyn_cast<Argument>(getUnderlyingObject(data->getPointerOperand(), 0));
    const bool is_image =
        view && view->getArgNo() < kernel.args.size() && kernel.args[view->getArgNo()].kind == ArgKind::image;
    return is_image ? view : nullptr;
  }));
}

bool is_invariant_read(const Instruction& instruction) {
  auto* load = dyn_cast<LoadInst>(&instruction);
  return load ? load->isSimple() && load->hasMetadata(LLVMContext::MD_invariant_load) : is_texture_read(instruction);
}

class LoadHoister {
 public:
  explicit LoadHoister(Function& function) : dominators_(function), post_dominators_(function), loops_(dominators_) {}

  void hoist(Instruction& load) {
    SmallVector<BasicBlock*> blocks;
    for (DomTreeNode* node = dominators_[load.getParent()]; node; node = node->getIDom()) {
      BasicBlock* block = node->getBlock();
      if (post_dominators_.dominates(load.getParent(), block) && loops_[block] == loops_[load.getParent()])
        blocks.push_back(block);
    }
    for (BasicBlock* block : reverse(blocks)) {
      Instruction& place = *find_if(*block, [](Instruction& at) { return at.mayWriteToMemory() || at.isTerminator(); });
      if (!dominators_.dominates(&place, &load) && !(place.isTerminator() && block != load.getParent())) return;
      SetVector<Instruction*> chain;
      if (hoisted_bytes_[block] >= most_bytes || !gather(load, place, chain, 0)) continue;
      for (Instruction* link : chain) link->moveBefore(&place);
      hoisted_bytes_[block] += std::max<uint64_t>(load.getDataLayout().getTypeStoreSize(load.getType()), 4);
      return;
    }
  }

 private:
  static constexpr uint64_t most_bytes = 192;  ///< They fill registers, and so crowd out threads.

  /// Lists what must move with `instruction`, itself last. All of that runs whenever the load does.
  bool gather(Instruction& instruction, Instruction& place, SetVector<Instruction*>& chain, unsigned depth) const {
    if (chain.contains(&instruction) || dominators_.dominates(&instruction, &place)) return true;
    const bool is_movable = is_invariant_read(instruction)
                                ? depth == 0 || isa<Argument>(getUnderlyingObject(instruction.getOperand(0)))
                                : !instruction.mayReadFromMemory() && isSafeToSpeculativelyExecute(&instruction);
    if (!is_movable || isa<PHINode>(instruction) || depth > 32) return false;
    for (Value* operand : instruction.operands()) {
      auto* source = dyn_cast<Instruction>(operand);
      if (source && !gather(*source, place, chain, depth + 1)) return false;
    }
    return chain.insert(&instruction);
  }

  DominatorTree dominators_;
  PostDominatorTree post_dominators_;
  LoopInfo loops_;
  DenseMap<BasicBlock*, uint64_t> hoisted_bytes_;
};

}  // namespace

void mark_unwritten_memory(Function& item, const KernelInfo& kernel) {
  SmallPtrSet<const Argument*, 8> written{nullptr};
  for (Instruction& instruction : instructions(item)) {
    for (Value* pointer : written_pointers(instruction)) {
      for (const Argument* argument : arguments_behind(pointer, kernel)) {
        if (!argument) return;
        written.insert(argument);
      }
    }
  }
  for (Instruction& instruction : instructions(item)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load && load->isSimple() && load->getPointerAddressSpace() == global_space &&
        none_of(arguments_behind(load->getPointerOperand(), kernel),
                [&](const Argument* source) { return written.contains(source); }))
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(item.getContext(), {}));
  }
}

bool has_loop_that_rereads(Function& item) {
  const LoopInfo loops{DominatorTree(item)};
  return any_of(loops, [](Loop* loop) {
    bool reads = false, writes = false;
    for (BasicBlock* block : loop->blocks()) {
      for (Instruction& instruction : *block) {
        reads |= isa<LoadInst>(instruction) && may_be_global(instruction.getOperand(0));
        writes |= !written_pointers(instruction).empty();
      }
    }
    return reads && writes;
  });
}

void hoist_loads(Function& entry) {
  SmallVector<Instruction*> loads;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&entry)) {
    for (Instruction& instruction : *block) {
      if (is_invariant_read(instruction)) loads.push_back(&instruction);
    }
  }
  LoadHoister hoister(entry);
  for (Instruction* load : loads) hoister.hoist(*load);
}

void forget_invariance(Function& entry) {
  for (Argument& argument : entry.args()) argument.removeAttr(Attribute::NoAlias);
  for (Instruction& instruction : instructions(entry)) instruction.setMetadata(LLVMContext::MD_invariant_load, nullptr);
}

}  // namespace cruller::jit

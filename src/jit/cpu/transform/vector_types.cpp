#include "jit/cpu/transform/vector_types.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ValueHandle.h>

#include "jit/cpu/analysis/shapes.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// Instructions that hand vectors to one another, and so must all keep them or all split them.
using Web = SmallVector<Instruction*>;

/// Whether a vector is built from scalars, as a coordinate is. Only as scalars do those show their strides.
bool is_assembled(Value* vector) {
  SmallSetVector<Value*, 16> sources;
  sources.insert(vector);
  for (size_t i = 0; i < sources.size(); ++i) {
    auto* step = dyn_cast<Instruction>(sources[i]);
    if (!step || isa<LoadInst>(step) || !step->getType()->isVectorTy()) continue;
    // One scalar for all the elements is no coordinate.
    if (isa<InsertElementInst>(step) && !all_of(step->users(), [](User* user) { return getSplatValue(user); }))
      return true;
    sources.insert(step->op_begin(), step->op_end());
  }
  return false;
}

/// Counts the elements that must be moved about if vectors are kept, and those if they are not.
bool is_better_as_scalars(const Web& web, const BlockFrequencyInfo& frequencies) {
  double if_kept = 0, if_split = 0;
  for (Instruction* step : web) {
    const auto weight = static_cast<double>(frequencies.getBlockFreq(step->getParent()).getFrequency());
    if (isa<ExtractElementInst, InsertElementInst>(step)) {
      if (!isa<ConstantInt>(step->getOperand(step->getNumOperands() - 1))) return true;
      if (step->getType()->getScalarSizeInBits() >= 16 && step->getType()->isIntegerTy() &&
          is_assembled(step->getOperand(0)))
        return true;
      if_kept += 2 * weight;
    }
    if (isa<LoadInst, StoreInst>(step)) if_split += element_count(getLoadStoreType(step)) * weight;
    if (isa<ShuffleVectorInst>(step))
      if_kept += element_count(step->getType()) * (getSplatValue(step) ? 0.5 : 1) * weight;
  }
  return if_kept != 0 && if_kept >= if_split;
}

/// What all work-items share is in none.
SmallVector<Web> find_webs(Function& item) {
  Shapes::Seeds seeds;
  for (Param id : {Param::global_id, Param::local_id}) seeds[param(item, id)] = {Shape::varying};
  const Shapes shapes(item, 2, seeds);
  EquivalenceClasses<Instruction*> classes;
  for (Instruction& step : instructions(item)) {
    if (step.getType()->isVectorTy() && !shapes.is_uniform(&step)) classes.insert(&step);
    for (Value* operand : step.operands()) {
      if (operand->getType()->isVectorTy() && !shapes.is_uniform(operand))
        classes.unionSets(&step, cast<Instruction>(operand));
    }
  }
  MapVector<Instruction*, Web> webs;
  for (Instruction& step : instructions(item)) {
    if (const auto leader = classes.findLeader(&step); leader != classes.member_end()) webs[*leader].push_back(&step);
  }
  return to_vector(make_second_range(webs));
}

/// LLVM's pass splits all that it can reach, so the others wait in a block that it cannot.
void split_all_but(Function& item, ArrayRef<Instruction*> kept) {
  BasicBlock* aside = BasicBlock::Create(item.getContext(), "", &item);
  Instruction* end = IRBuilder<>(aside).CreateUnreachable();
  SmallVector<std::pair<WeakVH, Instruction*>> places;
  for (Instruction* step : kept) {
    BasicBlock* block = step->getParent();
    IRBuilder<> builder(block, isa<PHINode>(step) ? block->getFirstInsertionPt() : step->getIterator());
    places.emplace_back(step, builder.CreateFence(AtomicOrdering::SequentiallyConsistent));
    step->moveBefore(end);
  }
  run_passes(item, {Stock::scalarise});
  for (const auto& [handle, place] : places) {
    if (auto* step = cast_or_null<Instruction>(handle))
      step->moveBefore(isa<PHINode>(step) ? &place->getParent()->front() : place);
    place->eraseFromParent();
  }
  aside->eraseFromParent();
}

}  // namespace

void choose_vector_types(Function& item) {
  if (note(item, Note::scalar) ||
      none_of(instructions(item), IsaPred<ExtractElementInst, InsertElementInst, ShuffleVectorInst>))
    return;
  make_structured(item);
  SmallVector<Instruction*> kept;
  bool splits = false;
  const DominatorTree dominators(item);
  const LoopInfo loops(dominators);
  const BranchProbabilityInfo branches(item, loops);
  const BlockFrequencyInfo frequencies(item, branches, loops);
  for (const Web& web : find_webs(item)) {
    if (is_better_as_scalars(web, frequencies)) {
      splits = true;
    } else {
      append_range(kept, web);
    }
  }
  if (!splits) return;
  split_all_but(item, kept);
  run_passes(item, {Stock::early_cse, Stock::instcombine, Stock::simplify_cfg});
}

}  // namespace cruller::jit

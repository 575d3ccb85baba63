#include "jit/cpu/transform/local_planes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

#include "jit/ir/item.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr int64_t planes = 4, plane_word = 4, cell_size = planes * plane_word;
constexpr const char* plane_mark = "cruller.plane";

/// A load or store, at the sum of `offset` and of each term times its factor.
struct CellAccess {
  Instruction* instruction = nullptr;
  MapVector<Value*, APInt> terms;
  APInt offset{64, 0};
};

/// False if the pointer is used in some other way.
bool collect(Value& pointer, const CellAccess& so_far, SmallVector<CellAccess>& accesses) {
  for (Use& use : pointer.uses()) {
    CellAccess next = so_far;
    next.instruction = cast<Instruction>(use.getUser());
    if (auto* step = dyn_cast<GetElementPtrInst>(next.instruction)) {
      if (!step->collectOffset(step->getDataLayout(), 64, next.terms, next.offset) || !collect(*step, next, accesses))
        return false;
      continue;
    }
    if (getLoadStorePointerOperand(next.instruction) != &pointer || next.instruction->isAtomic() ||
        next.instruction->isVolatile())
      return false;
    Type* type = getLoadStoreType(next.instruction);
    const int64_t start = next.offset.getSExtValue() & (cell_size - 1);
    const auto steps_by_cells = [](const auto& term) { return term.second.srem(cell_size) == 0; };
    if (type->getScalarSizeInBits() != 8 * plane_word || start % plane_word != 0 ||
        start / plane_word + element_count(type) > planes || !all_of(next.terms, steps_by_cells))
      return false;
    accesses.push_back(std::move(next));
  }
  return true;
}

bool is_made_or_used_in_parts(const CellAccess& access) {
  if (isa<StoreInst>(access.instruction)) return isa<InsertElementInst>(access.instruction->getOperand(0));
  return all_of(access.instruction->users(), IsaPred<ExtractElementInst>);
}

void split_access(const CellAccess& access, Value* memory, int64_t plane_size) {
  IRBuilder<> builder(access.instruction);
  const int64_t offset = access.offset.getSExtValue(), start = offset & (cell_size - 1);
  Value* place = memory;
  for (const auto& [index, factor] : access.terms) {
    Value* step = builder.getInt64(factor.getSExtValue() / planes);
    place = builder.CreatePtrAdd(place, builder.CreateMul(builder.CreateSExtOrTrunc(index, step->getType()), step));
  }
  Type* type = getLoadStoreType(access.instruction);
  Value* loaded = PoisonValue::get(type);
  for (unsigned i = 0; i < element_count(type); ++i) {
    const int64_t plane = start / plane_word + i;
    Value* address = builder.CreatePtrAdd(place, builder.getInt64((offset - start) / planes + plane * plane_size));
    Instruction* part = nullptr;
    if (isa<StoreInst>(access.instruction)) {
      Value* whole = access.instruction->getOperand(0);
      part = builder.CreateStore(type->isVectorTy() ? builder.CreateExtractElement(whole, i) : whole, address);
    } else {
      part = builder.CreateLoad(type->getScalarType(), address);
      loaded = type->isVectorTy() ? builder.CreateInsertElement(loaded, part, i) : part;
    }
    part->setMetadata(plane_mark, MDNode::get(builder.getContext(), ConstantAsMetadata::get(builder.getInt64(plane))));
  }
  if (isa<LoadInst>(access.instruction)) access.instruction->replaceAllUsesWith(loaded);
  access.instruction->eraseFromParent();
}

/// A plane is needed if a load of it leads to any effect but a store to a plane that is not.
void drop_unneeded_planes(Function& item) {
  const unsigned mark = item.getContext().getMDKindID(plane_mark);
  SmallVector<Instruction*> stores;
  SetVector<Instruction*> needed;
  for (Instruction& step : instructions(item)) {
    if (isa<StoreInst>(step) && step.hasMetadata(mark)) {
      stores.push_back(&step);
    } else if (step.mayHaveSideEffects() || step.isTerminator()) {
      needed.insert(&step);
    }
  }
  for (size_t i = 0; i < needed.size(); ++i) {
    Instruction* step = needed[i];
    for (Value* operand : step->operands()) {
      if (auto* source = dyn_cast<Instruction>(operand)) needed.insert(source);
    }
    if (!isa<LoadInst>(step) || !step->hasMetadata(mark)) continue;
    for (Instruction* store : stores) {
      if (store->getMetadata(mark) == step->getMetadata(mark)) needed.insert(store);
    }
  }
  for (Instruction* store : stores) {
    if (!needed.contains(store)) store->eraseFromParent();
  }
  for (Instruction& step : instructions(item)) step.setMetadata(mark, nullptr);
}

}  // namespace

unsigned split_local_planes(Function& item, Job& job) {
  const KernelInfo& kernel = job.kernel_of(item);
  const auto is_local = [](const KernelArg& arg) { return arg.kind == ArgKind::local; };
  Argument* memory = param(item, Param::local_memory);
  SmallVector<CellAccess> accesses;
  if (note(item, Note::scalar) || kernel.local_memory_size % cell_size != 0 || any_of(kernel.args, is_local) ||
      !collect(*memory, {}, accesses) || none_of(accesses, is_made_or_used_in_parts))
    return 0;
  // Such an index might be one of the loads that are replaced.
  for (const CellAccess& access : accesses) {
    if (any_of(access.terms, [](const auto& term) { return isa<LoadInst>(term.first); })) return 0;
  }
  for (const CellAccess& access : accesses) split_access(access, memory, kernel.local_memory_size / planes);
  // This merges no loads, so each keeps its mark.
  run_passes(item, {Stock::scalarise});
  drop_unneeded_planes(item);
  run_passes(item, {Stock::adce, Stock::early_cse, Stock::instcombine, Stock::simplify_cfg});
  return 1;
}

}  // namespace cruller::jit

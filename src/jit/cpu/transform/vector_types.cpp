#include "jit/cpu/transform/vector_types.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>

#include "jit/cpu/analysis/shapes.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// Whether a vector is built from scalars, as a coordinate is. Only as scalars do those show their strides.
bool is_assembled(Value* vector, unsigned depth = 0) {
  auto* instruction = dyn_cast<Instruction>(vector);
  if (!instruction || isa<LoadInst>(vector) || !vector->getType()->isVectorTy()) return false;
  return isa<InsertElementInst>(vector) || depth > 8 ||
         any_of(instruction->operands(), [&](Value* operand) { return is_assembled(operand, depth + 1); });
}

/// Counts the elements that must be moved about if vectors are kept, and those if they are not.
bool is_better_as_scalars(Function& item) {
  make_structured(item);
  Shapes::Seeds seeds;
  for (Param id : {Param::global_id, Param::local_id}) seeds[param(item, id)] = {Shape::varying};
  const Shapes shapes(item, 2, seeds);
  unsigned if_kept = 0, if_split = 0;
  for (Instruction& instruction : instructions(item)) {
    if (isa<ExtractElementInst>(instruction)) {
      if (!isa<ConstantInt>(instruction.getOperand(1))) return true;
      if (instruction.getType()->isIntegerTy() && is_assembled(instruction.getOperand(0))) return true;
    }
    if (shapes.is_uniform(&instruction)) continue;
    if (isa<LoadInst, StoreInst>(instruction) && getLoadStoreType(&instruction)->isVectorTy())
      if_split += element_count(getLoadStoreType(&instruction));
    if (isa<ExtractElementInst, InsertElementInst>(instruction)) if_kept += 2;
    if (isa<InsertElementInst>(instruction) && !isa<ConstantInt>(instruction.getOperand(2))) return true;
    if (isa<ShuffleVectorInst>(instruction))
      if_kept += element_count(instruction.getType()) / (getSplatValue(&instruction) ? 2 : 1);
  }
  return if_kept != 0 && if_kept >= if_split;
}

}  // namespace

void choose_vector_types(Function& item) {
  if (note(item, Note::scalar)) return;
  if (any_of(instructions(item), IsaPred<ExtractElementInst, InsertElementInst, ShuffleVectorInst>) &&
      is_better_as_scalars(item)) {
    run_passes(item, {Stock::scalarise, Stock::early_cse, Stock::instcombine, Stock::simplify_cfg});
  }
}

}  // namespace cruller::jit

#include "jit/cpu/vector_types.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>

#include "jit/cpu/item_function.h"
#include "jit/cpu/vectorise/shapes.h"
#include "jit/passes/optimise.h"

namespace cruller::jit {

using namespace llvm;

void choose_vector_types(Function& item) {
  auto moves_elements = [](Instruction& instruction) {
    return isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction);
  };
  if (none_of(instructions(item), moves_elements)) return;
  make_structured(item);
  Shapes::Seeds seeds;
  for (Param id : {Param::global_id, Param::local_id}) seeds[param(item, id)] = {Shape::varying};
  bool mixes_elements = false;
  {
    const Shapes shapes(item, 2, seeds);
    mixes_elements = any_of(instructions(item), [&](Instruction& instruction) {
      if (!moves_elements(instruction)) return false;
      // A coordinate in an int2 must be a scalar for its stride to be seen, even if only its y is used.
      if (isa<ExtractElementInst>(instruction)) return !isa<Argument>(instruction.getOperand(0));
      return !shapes.is_uniform(&instruction);
    });
  }
  if (mixes_elements) run_passes(item, {Stock::scalarise, Stock::early_cse, Stock::instcombine, Stock::simplify_cfg});
}

}  // namespace cruller::jit

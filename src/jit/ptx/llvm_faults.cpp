#include "jit/ptx/llvm_faults.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace cruller::jit {
namespace {

using namespace llvm;

/// It loads sixteen bytes as one vector whatever their alignment. It does heed that of four words.
void load_sixteen_bytes_as_words(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    IRBuilder<> builder(&instruction);
    if (!load || load->getType() != FixedVectorType::get(builder.getInt8Ty(), 16) || load->getAlign() >= 16) continue;
    Value* words = builder.CreateAlignedLoad(FixedVectorType::get(builder.getInt32Ty(), 4), load->getPointerOperand(),
                                             load->getAlign(), load->isVolatile());
    load->replaceAllUsesWith(builder.CreateBitCast(words, load->getType()));
    load->eraseFromParent();
  }
}

/// It compares two indices into one object without comparing their element types, and so takes `bytes[i]` and
/// `words[i + 1]` for neighbours. Such an object is indexed by bytes alone.
void index_mixed_objects_by_bytes(Function& function) {
  MapVector<const Value*, SmallVector<GetElementPtrInst*>> objects;
  for (Instruction& instruction : instructions(function)) {
    if (auto* step = dyn_cast<GetElementPtrInst>(&instruction); step && !step->hasAllConstantIndices())
      objects[getUnderlyingObject(step, 0)].push_back(step);
  }
  for (const auto& [object, steps] : objects) {
    if (all_equal(map_range(steps, [](GetElementPtrInst* step) { return step->getSourceElementType(); }))) continue;
    for (GetElementPtrInst* step : steps) {
      IRBuilder<> builder(step);
      Value* offset = emitGEPOffset(&builder, function.getDataLayout(), step);
      step->replaceAllUsesWith(builder.CreatePtrAdd(step->getPointerOperand(), offset, "", step->getNoWrapFlags()));
      step->eraseFromParent();
    }
  }
}

}  // namespace

void avoid_nvptx_faults(Function& function) {
  load_sixteen_bytes_as_words(function);
  index_mixed_objects_by_bytes(function);
}

}  // namespace cruller::jit

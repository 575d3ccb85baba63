#include "jit/cpu/analysis/pairs.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "jit/ir/stock.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using PairFields = DenseMap<std::pair<Value*, unsigned>, Value*>;

Value* field_at_source(Value* pair, unsigned index, PairFields& fields) {
  if (Value* known = fields.lookup({pair, index})) return known;
  if (auto* constant = dyn_cast<Constant>(pair)) return constant->getAggregateElement(index);
  auto* source = cast<Instruction>(pair);
  IRBuilder<> builder(source->getNextNode());
  auto* phi = dyn_cast<PHINode>(source);
  if (!phi) return fields[{pair, index}] = builder.CreateExtractValue(source, index);
  PHINode* field =
      builder.CreatePHI(ExtractValueInst::getIndexedType(pair->getType(), index), phi->getNumIncomingValues());
  fields[{pair, index}] = field;
  for (Use& incoming : phi->incoming_values())
    field->addIncoming(field_at_source(incoming, index, fields), phi->getIncomingBlock(incoming));
  return field;
}

}  // namespace

void split_pairs(Function& function) {
  SmallVector<ExtractValueInst*> extractions;
  for (Instruction& instruction : instructions(function)) {
    auto* extraction = dyn_cast<ExtractValueInst>(&instruction);
    if (extraction && isa<PHINode, AtomicCmpXchgInst, CallInst>(extraction->getAggregateOperand()) &&
        extraction->getNumIndices() == 1) {
      extractions.push_back(extraction);
    }
  }
  if (extractions.empty()) return;
  PairFields fields;
  for (ExtractValueInst* extraction : extractions) {
    extraction->replaceAllUsesWith(
        field_at_source(extraction->getAggregateOperand(), extraction->getIndices()[0], fields));
    extraction->eraseFromParent();
  }
  run_passes(function, {Stock::adce});
}

}  // namespace cruller::jit

// An atomic message orders nothing but itself, and `split_accesses` keeps only that a load or a store is volatile.
#include <llvm/IR/InstIterator.h>

#include "jit/gen/lowering.h"

namespace cruller::jit {
namespace {

using namespace llvm;

AtomicOrdering ordering_of(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction)) return load->getOrdering();
  if (const auto* store = dyn_cast<StoreInst>(&instruction)) return store->getOrdering();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return update->getOrdering();
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) return exchange->getMergedOrdering();
  return AtomicOrdering::NotAtomic;
}

}  // namespace

void fence_atomics(Function& kernel) {
  const auto fence_before = [](Instruction* next) {
    if (!isa<FenceInst>(next) && !isa_and_nonnull<FenceInst>(next->getPrevNode()))
      IRBuilder<>(next).CreateFence(AtomicOrdering::SequentiallyConsistent);
  };
  for (Instruction& instruction : instructions(kernel)) {
    const AtomicOrdering ordering = ordering_of(instruction);
    if (isReleaseOrStronger(ordering) && !isa<LoadInst>(instruction)) fence_before(&instruction);
    if (isAcquireOrStronger(ordering)) fence_before(instruction.getNextNode());
  }
}

}  // namespace cruller::jit

// Only global memory has 64-bit atomic messages. In local memory, one lock for the group guards plain accesses.
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "jit/gen/lowering.h"
#include "jit/ir/address_spaces.h"

namespace cruller::jit {
namespace {

using namespace llvm;

bool is_wide_atomic(const Instruction& instruction) {
  if (!instruction.isAtomic() || isa<FenceInst>(instruction)) return false;
  const Value* data =
      isa<LoadInst>(instruction) ? &instruction : instruction.getOperand(isa<StoreInst>(instruction) ? 0 : 1);
  return data->getType()->isIntegerTy(64);
}

/// A load or a store would be split into dwords, between which another work-item could write.
Instruction* as_update(Instruction& access) {
  if (!isa<LoadInst, StoreInst>(access)) return &access;
  IRBuilder<> builder(&access);
  const bool loads = isa<LoadInst>(access);
  Instruction* update = builder.CreateAtomicRMW(
      loads ? AtomicRMWInst::Or : AtomicRMWInst::Xchg, getLoadStorePointerOperand(&access),
      loads ? builder.getInt64(0) : access.getOperand(0), Align(8), AtomicOrdering::SequentiallyConsistent);
  if (loads) access.replaceAllUsesWith(update);
  access.eraseFromParent();
  return update;
}

/// The lane that wins the lock does its work inside the loop: after the loop it would wait for the lanes that lost.
void guard_with_lock(Instruction& update, Value* lock) {
  constexpr auto order = AtomicOrdering::SequentiallyConsistent;
  BasicBlock* attempt = SplitBlock(update.getParent(), &update);
  IRBuilder<> builder(&update);
  Value* won =
      builder.CreateIsNull(builder.CreateAtomicRMW(AtomicRMWInst::Xchg, lock, builder.getInt32(1), Align(4), order));
  Instruction* end_of_work = SplitBlockAndInsertIfThen(won, &update, false);
  BasicBlock* latch = update.getParent();
  BasicBlock* after = SplitBlock(latch, &update);
  ReplaceInstWithInst(latch->getTerminator(), BranchInst::Create(after, attempt, won));

  PHINode* result = IRBuilder<>(latch->getTerminator()).CreatePHI(update.getType(), 2);
  update.replaceAllUsesWith(result);
  update.moveBefore(end_of_work);
  result->addIncoming(&update, update.getParent());
  result->addIncoming(Constant::getNullValue(update.getType()), attempt);
  IRBuilder<>(end_of_work).CreateAtomicRMW(AtomicRMWInst::Xchg, lock, builder.getInt32(0), Align(4), order);
  isa<AtomicRMWInst>(update) ? lowerAtomicRMWInst(cast<AtomicRMWInst>(&update))
                             : lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&update));
}

Value* add_lock(Function& kernel, KernelInfo& info) {
  IRBuilder<> builder(&kernel.getEntryBlock().front());
  const uint32_t address = alignTo(info.local_memory_size, 4);
  info.local_memory_size = address + 4;
  Value* lock = builder.Insert(new IntToPtrInst(builder.getInt32(address), builder.getPtrTy(local_space)));
  builder.CreateAlignedStore(builder.getInt32(0), lock, Align(4), true);
  call_primitive(builder, gen::Primitive::barrier, {}, builder.getVoidTy());
  return lock;
}

}  // namespace

void lower_wide_atomics(Function& kernel, KernelInfo& info) {
  std::vector<Instruction*> atomics;
  for (Instruction& instruction : instructions(kernel)) {
    if (is_wide_atomic(instruction)) atomics.push_back(&instruction);
  }
  Value* lock = nullptr;
  for (Instruction* access : atomics) {
    Instruction* update = as_update(*access);
    if (update->getOperand(0)->getType()->getPointerAddressSpace() != local_space) continue;
    if (!lock) lock = add_lock(kernel, info);
    guard_with_lock(*update, lock);
  }
}

}  // namespace cruller::jit

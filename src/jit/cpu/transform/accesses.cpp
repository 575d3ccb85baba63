#include "jit/cpu/transform/accesses.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "jit/ir/address_spaces.h"

namespace cruller::jit {

using namespace llvm;

void relax_accesses(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* atomic = dyn_cast<AtomicRMWInst>(&instruction);
        atomic && atomic->getPointerAddressSpace() == local_space) {
      lowerAtomicRMWInst(atomic);
    } else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
               swap && swap->getPointerAddressSpace() == local_space) {
      lowerAtomicCmpXchgInst(swap);
    } else if (auto* load = dyn_cast<LoadInst>(&instruction); load && load->getPointerAddressSpace() != private_space) {
      load->setAlignment(std::min(load->getAlign(), Align(8)));
    } else if (auto* store = dyn_cast<StoreInst>(&instruction);
               store && store->getPointerAddressSpace() != private_space) {
      store->setAlignment(std::min(store->getAlign(), Align(8)));
    } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
      block->setDestAlignment(Align(1));
      if (auto* copy = dyn_cast<MemTransferInst>(block)) copy->setSourceAlignment(Align(1));
    }
  }
}

void separate_address_spaces(Function& function) {
  LLVMContext& context = function.getContext();
  MDBuilder metadata(context);
  MDNode* domain = metadata.createAnonymousAliasScopeDomain();
  std::array<Metadata*, 3> scopes{};
  for (Metadata*& scope : scopes) scope = metadata.createAnonymousAliasScope(domain);
  for (Instruction& instruction : instructions(function)) {
    Value* pointer = getLoadStorePointerOperand(&instruction);
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction); call && call->getIntrinsicID() == Intrinsic::masked_store)
      pointer = call->getArgOperand(1);

    if (!pointer || pointer->getType()->getPointerAddressSpace() == generic_space) continue;
    const unsigned space = pointer->getType()->getPointerAddressSpace();
    const unsigned own = space == private_space ? 0 : space == local_space ? 1 : 2;
    instruction.setMetadata(LLVMContext::MD_alias_scope, MDNode::get(context, scopes[own]));
    instruction.setMetadata(LLVMContext::MD_noalias,
                            MDNode::get(context, {scopes[(own + 1) % 3], scopes[(own + 2) % 3]}));
  }
}

}  // namespace cruller::jit

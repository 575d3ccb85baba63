#include "jit/ptx/neighbours.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/KnownBits.h>

#include "jit/analysis/addresses.h"
#include "jit/ir/address_spaces.h"
#include "jit/ir/module_flags.h"

#include <map>

namespace cruller::jit {
namespace {

using namespace llvm;

Align sure_alignment(const TermSum& address, const AddressSplitter& addresses, const DataLayout& layout) {
  constexpr uint32_t widest_access = 16;
  unsigned zeros = countr_zero(address.constant | widest_access);
  for (const AddressTerm& term : address.terms) {
    const unsigned known = computeKnownBits(addresses.value_of(term.leaf), layout).countMinTrailingZeros();
    zeros = std::min(zeros, countr_zero(term.coefficient) + known);
  }
  return Align(1U << zeros);
}

}  // namespace

void relate_neighbours(Function& entry) {
  struct Anchor {
    Instruction* access;
    uint32_t constant;
  };
  const DominatorTree dominators(entry);
  AddressSplitter addresses(entry.getDataLayout());
  std::map<AddressTerms, SmallVector<Anchor>> anchors;
  // An address is split before any is rewritten, since the depth of the search is bounded.
  SmallVector<std::pair<Instruction*, TermSum>, 0> accesses;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&entry)) {
    for (Instruction& access : *block) {
      if (!isa<LoadInst, StoreInst>(access) ||
          !is_contained({global_space, constant_space}, getLoadStoreAddressSpace(&access)))
        continue;
      accesses.emplace_back(&access, addresses.split(getLoadStorePointerOperand(&access)));
    }
  }
  for (const auto& [access, address] : accesses) {
    const Align alignment =
        std::max(getLoadStoreAlignment(access), sure_alignment(address, addresses, entry.getDataLayout()));
    auto* load = dyn_cast<LoadInst>(access);
    load ? load->setAlignment(alignment) : cast<StoreInst>(access)->setAlignment(alignment);
    if (has_flag(*entry.getParent(), large_buffers_flag)) continue;
    Use& pointer = access->getOperandUse(load ? 0 : 1);
    SmallVector<Anchor>& family = anchors[address.terms];
    const Anchor* anchor = find_if(family, [&, later = access](const Anchor& earlier) {
      return dominators.dominates(earlier.access, later) &&
             getLoadStorePointerOperand(earlier.access)->getType() == pointer->getType();
    });
    if (anchor == family.end()) {
      family.push_back({access, address.constant});
      continue;
    }
    IRBuilder<> builder(access);
    Value* base = getLoadStorePointerOperand(anchor->access);
    const auto distance = static_cast<int32_t>(address.constant - anchor->constant);
    pointer.set(distance == 0 ? base : builder.CreatePtrAdd(base, builder.getInt64(distance)));
  }
}

}  // namespace cruller::jit

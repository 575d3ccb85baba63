#include "jit/analysis/neighbours.h"

#include <llvm/Analysis/ValueTracking.h>

#include "jit/ir/address_spaces.h"

namespace cruller::jit {
namespace {

using namespace llvm;

bool never_changes(Instruction& access) {
  return isa<LoadInst>(access) &&
         (access.hasMetadata(LLVMContext::MD_invariant_load) || getLoadStoreAddressSpace(&access) == constant_space);
}

/// `size` bytes of `element`s.
Type* filled_with(Type* element, uint64_t size) {
  const uint64_t count = size * 8 / element->getScalarSizeInBits();
  return count == 1 ? element : FixedVectorType::get(element, count);
}

}  // namespace

bool may_overlap(Instruction& access, Instruction& other, bool buffers_are_apart) {
  if (never_changes(access) || never_changes(other)) return false;
  if (!isa<LoadInst, StoreInst>(other) || other.isAtomic()) return true;
  const unsigned a = getLoadStoreAddressSpace(&access), b = getLoadStoreAddressSpace(&other);
  if (a != b) return a == generic_space || b == generic_space;
  const auto* first = dyn_cast<Argument>(getUnderlyingObject(getLoadStorePointerOperand(&access)));
  const auto* second = dyn_cast<Argument>(getUnderlyingObject(getLoadStorePointerOperand(&other)));
  if (!first || !second || first == second) return true;
  return !(buffers_are_apart && a == global_space) && !first->hasNoAliasAttr() && !second->hasNoAliasAttr();
}

std::vector<Neighbours> find_neighbours(BasicBlock& block, AddressSplitter& addresses, bool buffers_are_apart,
                                        function_ref<bool(Instruction&, Instruction&)> may_join) {
  std::vector<Neighbours> groups;
  std::vector<size_t> open;
  for (Instruction& access : block) {
    if (!access.mayReadOrWriteMemory()) continue;
    const auto meets = [&](size_t i) { return may_overlap(*groups[i].members[0].access, access, buffers_are_apart); };
    if (!isa<LoadInst, StoreInst>(access)) {
      std::erase_if(open, meets);
      continue;
    }
    const bool stores = isa<StoreInst>(access), is_ordered = access.isVolatile() || access.isAtomic();
    const unsigned space = getLoadStoreAddressSpace(&access);
    const TermSum sum = addresses.split(getLoadStorePointerOperand(&access));
    const auto as_member_of = [&](const Neighbours& group) {
      return Member{&access, static_cast<int32_t>(sum.constant - group.base.constant),
                    static_cast<int32_t>(access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)))};
    };
    const auto is_near = [&](const Neighbours& group) {
      return !is_ordered && group.stores == stores && group.space == space && group.base.terms == sum.terms &&
             std::abs(int64_t{as_member_of(group).offset}) < 1 << 30;
    };
    std::erase_if(open, [&](size_t i) {
      const Neighbours& group = groups[i];
      if (!(group.stores || stores || is_ordered) || !meets(i)) return false;
      const Member added = as_member_of(group);
      return !is_near(group) || any_of(group.members, [&](const Member& other) {
        return other.offset < added.end() && added.offset < other.end();
      });
    });
    const auto found =
        find_if(open, [&](size_t i) { return is_near(groups[i]) && may_join(*groups[i].members[0].access, access); });
    Neighbours& group = found != open.end() ? groups[*found] : groups.emplace_back(Neighbours{stores, space, sum});
    group.members.push_back(as_member_of(group));
    if (found == open.end() && !is_ordered) open.push_back(groups.size() - 1);
  }
  for (Neighbours& group : groups)
    std::ranges::sort(group.members, {}, [](const Member& one) { return std::pair(one.offset, -one.size); });
  return groups;
}

void AccessJoiner::join(ArrayRef<Member> run, Type* whole, Align alignment, Start start) {
  const auto [first, last] = std::ranges::minmax(
      run, [](const Member& a, const Member& b) { return a.access != b.access && a.access->comesBefore(b.access); });
  const bool stores = isa<StoreInst>(first.access), is_volatile = first.access->isVolatile();
  const Member& here = stores ? last : first;
  IRBuilder<> builder(here.access);
  Value* pointer = start(builder, here);
  const int32_t size = static_cast<int32_t>(whole->getPrimitiveSizeInBits() / 8), lowest = run[0].offset;
  if (!stores) {
    Value* loaded = builder.CreateAlignedLoad(whole, pointer, alignment, is_volatile);
    for (const Member& member : run) {
      Value* parts = builder.CreateBitCast(loaded, filled_with(member.access->getType(), size));
      replace(*member.access, member.size == size
                                  ? parts
                                  : builder.CreateExtractElement(parts, (member.offset - lowest) / member.size));
    }
    return;
  }
  const Member smallest = std::ranges::min(run, {}, &Member::size);
  Type* unit = getLoadStoreType(smallest.access);
  Value* value = run.size() == 1 ? first.access->getOperand(0) : PoisonValue::get(filled_with(unit, size));
  for (const Member& member : run) {
    replace(*member.access, nullptr);
    for (int32_t at = 0; at < member.size && run.size() > 1; at += smallest.size) {
      Value* piece = member.access->getOperand(0);
      if (member.size != smallest.size) piece = builder.CreateTrunc(builder.CreateLShr(piece, 8 * at), unit);
      value = builder.CreateInsertElement(value, piece, (member.offset - lowest + at) / smallest.size);
    }
  }
  builder.CreateAlignedStore(builder.CreateBitCast(value, whole), pointer, alignment, is_volatile);
}

void AccessJoiner::finish() {
  for (const auto& [old, value] : replacements_) {
    if (value) old->replaceAllUsesWith(value);
  }
  for (const auto& [old, value] : replacements_) old->eraseFromParent();
}

}  // namespace cruller::jit

// A message moves up to four dwords for each lane, any four bytes, or a block of 32 dwords that all lanes share.
#include <llvm/IR/Module.h>

#include "jit/analysis/neighbours.h"
#include "jit/gen/addresses.h"
#include "jit/gen/lowering.h"
#include "jit/ir/address_spaces.h"

namespace cruller::jit {
namespace {

using namespace llvm;

class AccessMerger {
 public:
  explicit AccessMerger(Function& kernel) : uniformity_(kernel), addresses_(kernel.getDataLayout(), uniformity_) {}

  void run() {
    std::vector<Neighbours> groups;
    for (BasicBlock* block : uniformity_.order()) {
      for (Instruction& instruction : *block) plan_address(instruction);
      append_range(groups, find_neighbours(*block, addresses_, false, [](Instruction&, Instruction&) { return true; }));
    }
    for (const Neighbours& group : groups) merge(group);
    for (const auto& [user, sum] : other_uses_) {
      IRBuilder<> builder(user);
      joiner_.replace(*user, builder.CreateIntToPtr(addresses_.build(builder, sum), user->getType()));
    }
    joiner_.finish();
  }

 private:
  void plan_address(Instruction& instruction) {
    if (Value* pointer = getLoadStorePointerOperand(&instruction)) return addresses_.plan(addresses_.split(pointer));
    if (!isa<GetElementPtrInst>(instruction)) return;
    const bool only_accessed = all_of(instruction.uses(), [](const Use& use) {
      return isa<LoadInst, GetElementPtrInst>(use.getUser()) ||
             (isa<StoreInst>(use.getUser()) && use.getOperandNo() == 1);
    });
    const TermSum sum = addresses_.split(&instruction);
    if (only_accessed) return joiner_.replace(instruction, PoisonValue::get(instruction.getType()));
    addresses_.plan(sum);
    other_uses_.emplace_back(&instruction, sum);
  }

  static bool is_dword_aligned(const Neighbours& group, int32_t offset) {
    if (all_of(group.base.terms, [](const AddressTerm& term) { return term.coefficient % 4 == 0; }))
      return (group.base.constant + offset) % 4 == 0;
    return any_of(group.members, [&](const Member& member) {
      return getLoadStoreAlignment(member.access) >= 4 && (member.offset - offset) % 4 == 0;
    });
  }

  void merge(const Neighbours& group) {
    const bool is_block =
        !group.stores && group.space != local_space && addresses_.count_varying(group.base.terms) == 0;
    for (ArrayRef<Member> rest = group.members; !rest.empty();) {
      const int32_t start = rest[0].offset;
      const bool aligned = is_dword_aligned(group, start);
      const int32_t limit = !aligned ? 4 : is_block ? 128 : 16;
      size_t count = 1;
      int32_t size = rest[0].size;
      // A load may also fetch a gap between its members, and the rest of an aligned dword.
      for (int32_t i = 1, end = size; i < std::ssize(rest); ++i) {
        const int32_t at = rest[i].offset - start;
        if (at % rest[i].size != 0 || at + rest[i].size > limit || at > end + (group.stores ? 0 : is_block ? 28 : 4))
          break;
        end = std::max(end, at + rest[i].size);
        const int32_t whole = aligned && !group.stores && end > 2 ? static_cast<int32_t>(alignTo(end, 4)) : end;
        if (whole > 2 && whole % 4 != 0) continue;
        count = i + 1;
        size = whole;
      }
      emit(group, rest.take_front(count), size, aligned);
      rest = rest.drop_front(count);
    }
  }

  void emit(const Neighbours& group, ArrayRef<Member> members, int32_t size, bool aligned) {
    Type* word = IntegerType::get(members[0].access->getContext(), 8 * std::min(size, 4));
    joiner_.join(members, size <= 4 ? word : FixedVectorType::get(word, size / 4), Align(aligned ? 4 : 1),
                 [&](IRBuilder<>& builder, const Member&) {
                   Value* address =
                       addresses_.build(builder, {group.base.terms, group.base.constant + members[0].offset});
                   return builder.CreateIntToPtr(address, builder.getPtrTy(group.space));
                 });
  }

  gen::Uniformity uniformity_;
  Addresses addresses_;
  AccessJoiner joiner_;
  std::vector<std::pair<Instruction*, TermSum>> other_uses_;
};

}  // namespace

void merge_accesses(Function& kernel) { AccessMerger(kernel).run(); }

}  // namespace cruller::jit

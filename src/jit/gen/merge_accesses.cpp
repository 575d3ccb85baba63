// A message moves up to four dwords for each lane, any four bytes, or a block of 32 dwords that all lanes share.
#include <llvm/IR/Module.h>

#include "jit/gen/addresses.h"
#include "jit/gen/lowering.h"
#include "jit/passes/address_spaces.h"

namespace cruller::jit {
namespace {

using namespace llvm;

struct Member {
  Instruction* access;
  int32_t offset;
  int32_t size;

  int32_t end() const { return offset + size; }
};

/// Loads, or stores, whose addresses differ by constants, and that nothing between them keeps apart.
struct Neighbours {
  bool stores;
  unsigned space;
  TermSum base;
  std::vector<Member> members{};
};

bool spaces_may_alias(unsigned a, unsigned b) {
  return a != constant_space && b != constant_space && (a == b || a == generic_space || b == generic_space);
}

class AccessMerger {
 public:
  explicit AccessMerger(Function& kernel) : uniformity_(kernel), addresses_(kernel.getDataLayout(), uniformity_) {}

  void run() {
    for (BasicBlock* block : uniformity_.order()) {
      for (Instruction& instruction : *block) visit(instruction);
      open_.clear();
    }
    // Leaves may be old loads, so nothing is replaced until every address has been built.
    for (Neighbours& group : groups_) merge(group);
    for (const auto& [user, sum] : other_uses_) {
      IRBuilder<> builder(user);
      replacements_.emplace_back(user, builder.CreateIntToPtr(addresses_.build(builder, sum), user->getType()));
    }
    for (const auto& [old, value] : replacements_) {
      if (value) old->replaceAllUsesWith(value);
    }
    for (const auto& [old, value] : replacements_) old->eraseFromParent();
  }

 private:
  void visit(Instruction& instruction) {
    if (isa<GetElementPtrInst>(instruction)) {
      const bool only_accessed = all_of(instruction.uses(), [](const Use& use) {
        return isa<LoadInst, GetElementPtrInst>(use.getUser()) ||
               (isa<StoreInst>(use.getUser()) && use.getOperandNo() == 1);
      });
      const TermSum sum = addresses_.decompose(&instruction);
      if (only_accessed) return void(replacements_.emplace_back(&instruction, PoisonValue::get(instruction.getType())));
      addresses_.plan(sum);
      other_uses_.emplace_back(&instruction, sum);
    }
    if (!isa<LoadInst, StoreInst>(instruction)) {
      if (instruction.mayReadOrWriteMemory())
        std::erase_if(open_, [&](size_t i) { return groups_[i].space != constant_space; });
      return;
    }
    const bool stores = isa<StoreInst>(instruction);
    const unsigned space = getLoadStoreAddressSpace(&instruction);
    const TermSum sum = addresses_.decompose(getLoadStorePointerOperand(&instruction));
    const auto member_of = [&](const Neighbours& group) {
      return Member{&instruction, static_cast<int32_t>(sum.constant - group.base.constant),
                    static_cast<int32_t>(getLoadStoreType(&instruction)->getScalarSizeInBits() / 8)};
    };
    const auto is_near = [&](const Neighbours& group) {
      return !instruction.isVolatile() && group.space == space && group.base.terms == sum.terms &&
             std::abs(int64_t{member_of(group).offset}) < 1 << 30;
    };
    std::erase_if(open_, [&](size_t i) {
      const Neighbours& group = groups_[i];
      if (!spaces_may_alias(group.space, space) || !(group.stores || stores || instruction.isVolatile())) return false;
      const Member added = member_of(group);
      return !is_near(group) || group.stores != stores || any_of(group.members, [&](const Member& other) {
        return other.offset < added.end() && added.offset < other.end();
      });
    });
    const auto found = find_if(open_, [&](size_t i) { return groups_[i].stores == stores && is_near(groups_[i]); });
    Neighbours& group = found != open_.end() ? groups_[*found] : groups_.emplace_back(Neighbours{stores, space, sum});
    group.members.push_back(member_of(group));
    if (found == open_.end() && !instruction.isVolatile()) open_.push_back(groups_.size() - 1);
    addresses_.plan(sum);
  }

  static bool is_dword_aligned(const Neighbours& group, int32_t offset) {
    if (all_of(group.base.terms, [](const AddressTerm& term) { return term.coefficient % 4 == 0; }))
      return (group.base.constant + offset) % 4 == 0;
    return any_of(group.members, [&](const Member& member) {
      return getLoadStoreAlignment(member.access) >= 4 && (member.offset - offset) % 4 == 0;
    });
  }

  void merge(Neighbours& group) {
    std::ranges::sort(group.members, {}, [](const Member& member) { return std::pair(member.offset, -member.size); });
    const bool is_block = !group.stores && group.space != local_space && !addresses_.varies(group.base.terms);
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
    const auto [first, last] = std::ranges::minmax(members, [](const Member& a, const Member& b) {
      return a.access != b.access && a.access->comesBefore(b.access);
    });
    IRBuilder<> builder(group.stores ? last.access : first.access);
    const auto elements = [&](int32_t element_size) -> Type* {
      Type* element = builder.getIntNTy(8 * std::min(element_size, size));
      return size <= element_size ? element : FixedVectorType::get(element, size / element_size);
    };
    const int32_t start = members[0].offset;
    Value* pointer = builder.CreateIntToPtr(addresses_.build(builder, {group.base.terms, group.base.constant + start}),
                                            builder.getPtrTy(group.space));
    const Align alignment(aligned ? 4 : 1);
    if (!group.stores) {
      Value* loaded = builder.CreateAlignedLoad(elements(4), pointer, alignment, first.access->isVolatile());
      for (const Member& member : members) {
        Value* value = member.size == size
                           ? loaded
                           : builder.CreateExtractElement(builder.CreateBitCast(loaded, elements(member.size)),
                                                          (member.offset - start) / member.size);
        replacements_.emplace_back(member.access, value);
      }
      return;
    }
    const int32_t unit = std::ranges::min(members, {}, &Member::size).size;
    Value* value = members.size() == 1 ? first.access->getOperand(0) : PoisonValue::get(elements(unit));
    for (const Member& member : members) {
      replacements_.emplace_back(member.access, nullptr);
      for (int32_t at = 0; at < member.size && members.size() > 1; at += unit) {
        Value* piece = member.access->getOperand(0);
        if (member.size != unit)
          piece = builder.CreateTrunc(builder.CreateLShr(piece, 8 * at), builder.getIntNTy(8 * unit));
        value = builder.CreateInsertElement(value, piece, (member.offset - start + at) / unit);
      }
    }
    builder.CreateAlignedStore(builder.CreateBitCast(value, elements(4)), pointer, alignment,
                               first.access->isVolatile());
  }

  gen::Uniformity uniformity_;
  Addresses addresses_;
  std::vector<Neighbours> groups_;
  std::vector<size_t> open_;
  std::vector<std::pair<Instruction*, TermSum>> other_uses_;
  std::vector<std::pair<Instruction*, Value*>> replacements_;
};

}  // namespace

void merge_accesses(Function& kernel) { AccessMerger(kernel).run(); }

}  // namespace cruller::jit

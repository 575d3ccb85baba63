#include "jit/cpu/aarch64/masks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

namespace cruller::jit {
namespace neon {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// The vectors whose words are each all ones or all zeros. A frozen one counts, since only an idle lane can have been
/// poison, and either answer does for that.
class Masks {
 public:
  /// Hopes the best of each that is made of others, so that a loop's masks are found.
  explicit Masks(Function& function) {
    SmallVector<Instruction*> pending;
    for (Instruction& step : instructions(function)) {
      if (!step.getType()->isVectorTy() || !step.getType()->isIntOrIntVectorTy(32)) continue;
      if (isa<SExtInst>(step) && step.getOperand(0)->getType()->isIntOrIntVectorTy(1)) found_.insert(&step);
      if (!step.isBitwiseLogicOp() && !isa<PHINode, SelectInst, FreezeInst, ShuffleVectorInst>(step)) continue;
      found_.insert(&step);
      pending.push_back(&step);
    }
    while (!pending.empty()) {
      Instruction* step = pending.pop_back_val();
      const auto sources = drop_begin(step->operands(), isa<SelectInst>(step));
      if (all_of(sources, [&](Value* source) { return has(source); }) || !found_.erase(step)) continue;
      for (User* user : step->users()) {
        if (found_.contains(user)) pending.push_back(cast<Instruction>(user));
      }
    }
  }

  /// The mask of which `condition` is the top bits, or null.
  Value* behind(Value* condition) const {
    Value* mask = nullptr;
    return match(condition, m_SpecificICmp(ICmpInst::ICMP_SLT, m_Value(mask), m_Zero())) && found_.contains(mask)
               ? mask
               : nullptr;
  }

 private:
  bool has(Value* value) const {
    return found_.contains(value) || match(value, m_Undef()) || match(value, m_Zero()) || match(value, m_AllOnes());
  }

  SmallPtrSet<Value*, 32> found_;
};

Value* blend_by_bits(Instruction& select, const Masks& masks) {
  Value* mask = isa<SelectInst>(select) ? masks.behind(select.getOperand(0)) : nullptr;
  if (!mask || select.getType()->getScalarSizeInBits() != 32) return nullptr;
  IRBuilder<> builder(&select);
  const auto bits = [&](unsigned operand, Value* where) {
    return builder.CreateAnd(builder.CreateBitCast(builder.CreateFreeze(select.getOperand(operand)), mask->getType()),
                             where);
  };
  Value* taken = bits(1, mask);
  return builder.CreateBitCast(builder.CreateOr(taken, bits(2, builder.CreateNot(mask))), select.getType());
}

/// For a test of whether any lane is set, or all are.
Value* test_by_extremes(Instruction& test, const Masks& masks) {
  ICmpInst::Predicate predicate{};
  Value* condition = nullptr;
  const APInt* bits = nullptr;
  if (!match(&test, m_ICmp(predicate, m_BitCast(m_Value(condition)), m_APInt(bits))) || test.getType()->isVectorTy() ||
      !ICmpInst::isEquality(predicate) || !(bits->isZero() || bits->isAllOnes()))
    return nullptr;
  Value* mask = masks.behind(condition);
  if (!mask) return nullptr;
  IRBuilder<> builder(&test);
  if (bits->isZero()) return builder.CreateICmp(predicate, builder.CreateIntMaxReduce(mask), builder.getInt32(0));
  return builder.CreateICmp(ICmpInst::getInversePredicate(predicate), builder.CreateIntMinReduce(mask),
                            builder.getInt32(0));
}

}  // namespace
}  // namespace neon

void use_whole_masks(llvm::Function& function) {
  using namespace llvm;
  const neon::Masks masks(function);
  SmallVector<std::pair<Instruction*, Value*>> changes;
  for (Instruction& step : instructions(function)) {
    Value* better = isa<SelectInst>(step) ? neon::blend_by_bits(step, masks) : neon::test_by_extremes(step, masks);
    if (better) changes.emplace_back(&step, better);
  }
  SmallVector<WeakTrackingVH> dead;
  for (const auto& [step, better] : changes) {
    step->replaceAllUsesWith(better);
    dead.emplace_back(step);
  }
  RecursivelyDeleteTriviallyDeadInstructions(dead);
}

}  // namespace cruller::jit

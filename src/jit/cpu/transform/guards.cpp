#include "jit/cpu/transform/guards.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/analysis/linear_sums.h"
#include "jit/cpu/analysis/shapes.h"
#include "jit/cpu/primitives/requirements.h"
#include "jit/ir/calls.h"
#include "jit/ir/item.h"
#include "jit/ir/notes.h"
#include "jit/ir/stock.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// A value that is known at the packet's start: in each lane it is `first` plus an offset, wrapping, if `holds`.
struct Known {
  Value* first = nullptr;
  Offsets offsets{};
  Value* holds = nullptr;
  int64_t at_origin = 0;  ///< `first` if every parameter were 0: a guess at its low bits.

  bool is_uniform() const { return all_zero(offsets); }
  int64_t lowest() const { return std::ranges::min(offsets); }
  int64_t highest() const { return std::ranges::max(offsets); }
};

class Interior {
 public:
  Interior(Function& region, unsigned lanes) : region_(region), lanes_(lanes), builder_(&region.front().front()) {}

  unsigned assume() {
    SmallVector<Instruction*> candidates;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&region_))
      append_range(candidates, make_pointer_range(*block));
    SmallVector<std::pair<Instruction*, Known>> assumed;
    for (Instruction* instruction : candidates) {
      if (!instruction->getType()->isIntOrPtrTy() || instruction->getType()->getScalarSizeInBits() > 64) continue;
      std::optional<Known> known = derive(*instruction);
      if (!known) {
        known = speculate(*instruction);
        if (known) assumed.emplace_back(instruction, *known);
      }
      if (known) known_[instruction] = std::move(*known);
    }
    if (assumed.empty()) return 0;

    SetVector<Value*> conditions;
    for (auto& [instruction, known] : assumed) conditions.insert(known.holds);
    require(builder_, builder_.CreateAnd(conditions.getArrayRef()));
    for (auto& [instruction, known] : assumed) {
      Value* value = known.first;
      if (!known.is_uniform())
        value = builder_.CreateAdd(value, lane_offset(builder_, value->getType(), known.offsets));
      instruction->replaceAllUsesWith(value);
    }
    return assumed.size();
  }

 private:
  std::optional<Known> find(Value* value) {
    if (isa<UndefValue>(value)) return {};
    if (isa<Instruction>(value)) {
      const auto found = known_.find(value);
      return found == known_.end() ? std::nullopt : std::optional(found->second);
    }
    auto* constant = dyn_cast<ConstantInt>(value);
    return Known{value, Offsets(lanes_), builder_.getTrue(),
                 constant && constant->getBitWidth() <= 64 ? constant->getSExtValue() : 0};
  }

  Value* both(Value* a, Value* b) {
    return a == b || match(b, m_One()) ? a : match(a, m_One()) ? b : builder_.CreateAnd(a, b);
  }
  Value* plus(const Known& known, int64_t offset) {
    return offset == 0 ? known.first
                       : builder_.CreateAdd(known.first, ConstantInt::getSigned(known.first->getType(), offset));
  }

  /// That the lanes' values do not wrap, as signed or unsigned numbers.
  Value* in_order(const Known& known, bool is_signed) {
    if (known.is_uniform()) return known.holds;
    return both(known.holds, builder_.CreateICmp(is_signed ? CmpInst::ICMP_SLT : CmpInst::ICMP_ULT,
                                                 plus(known, known.lowest()), plus(known, known.highest())));
  }
  static bool is_compact(const Known& known) {
    return known.first->getType()->getScalarSizeInBits() >= 32 && known.lowest() > -(1 << 20) &&
           known.highest() < (1 << 20);
  }

  /// What follows from the operands with no new assumption, but that an extension's operand does not wrap.
  std::optional<Known> derive(Instruction& instruction) {
    if (is_call_to(instruction, lane_name))
      return Known{Constant::getNullValue(instruction.getType()), offsets_given_by(instruction), builder_.getTrue()};
    SmallVector<Known, 3> operands;
    Known result{nullptr, Offsets(lanes_), builder_.getTrue()};
    for (Value* operand : instruction.operands()) {
      std::optional<Known> known = find(operand);
      if (!known) return {};
      operands.push_back(std::move(*known));
    }
    const auto sum = instruction.getType()->isIntegerTy() ? linear_sum(instruction) : std::nullopt;
    if (sum) {
      result.at_origin = sum->constant;
      for (const auto& [value, factor] : sum->terms) {
        const Known term = *find(value);
        add_scaled(result.offsets, term.offsets, factor, instruction.getType());
        result.at_origin += static_cast<uint64_t>(term.at_origin) * factor;
      }
    } else if (isa<SExtInst, ZExtInst>(instruction) && is_compact(operands[0])) {
      result = operands[0];
      result.holds = in_order(operands[0], isa<SExtInst>(instruction));
    } else if (!all_of(operands, std::mem_fn(&Known::is_uniform)) || !can_run_first(instruction)) {
      return {};
    }
    if (instruction.getType()->isIntegerTy(1) && !result.is_uniform()) return {};
    for (const Known& operand : operands) result.holds = both(result.holds, operand.holds);

    if (sum && instruction.getOpcode() == Instruction::Or) {
      result.first = builder_.CreateAdd(operands[0].first, operands[1].first);
      return result;
    }
    Instruction* copy = instruction.clone();
    copy->dropPoisonGeneratingAnnotations();
    for (auto [use, operand] : zip(copy->operands(), operands)) use.set(operand.first);
    copy->dropUBImplyingAttrsAndMetadata();
    result.first = builder_.Insert(copy);
    // It now runs whether or not any work-item would run it, and poison must not reach the branch on the requirement.
    if (!isa<LoadInst>(copy) && canCreatePoison(cast<Operator>(copy))) result.first = builder_.CreateFreeze(copy);
    return result;
  }

  bool can_run_first(Instruction& instruction) const {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load && getUnderlyingObject(load->getPointerOperand()) == param(region_, Param::state)) return true;
    if (load && !load->hasMetadata(LLVMContext::MD_invariant_load)) return false;
    return isSafeToSpeculativelyExecute(&instruction);
  }

  std::optional<Known> speculate(Instruction& instruction) {
    if (!isa<ICmpInst, MinMaxIntrinsic, BinaryOperator>(instruction)) return {};
    const std::optional<Known> a = find(instruction.getOperand(0)), b = find(instruction.getOperand(1));
    if (!a || !b || !a->first->getType()->isIntegerTy() || a->is_uniform() == b->is_uniform()) return {};
    const Known& moving = a->is_uniform() ? *b : *a;
    const Known& fixed = a->is_uniform() ? *a : *b;
    if (!is_compact(moving)) return {};
    if (auto* test = dyn_cast<ICmpInst>(&instruction)) {
      return compare(a->is_uniform() ? test->getSwappedPredicate() : test->getPredicate(), moving, fixed);
    }
    if (auto* limit = dyn_cast<MinMaxIntrinsic>(&instruction)) {
      const auto keeps = CmpInst::getNonStrictPredicate(limit->getPredicate());
      Known result = moving;
      Value* nearest = plus(moving, ICmpInst::isLE(keeps) ? moving.highest() : moving.lowest());
      result.holds = both(both(in_order(moving, limit->isSigned()), fixed.holds),
                          builder_.CreateICmp(keeps, nearest, fixed.first));
      return result;
    }
    return a->is_uniform() ? std::nullopt : divide(cast<BinaryOperator>(instruction), moving, fixed);
  }

  Known compare(CmpInst::Predicate predicate, const Known& moving, const Known& fixed) {
    Value* low = plus(moving, moving.lowest());
    Known result{nullptr, Offsets(lanes_)};
    if (ICmpInst::isEquality(predicate)) {
      Value* span = ConstantInt::get(low->getType(), moving.highest() - moving.lowest());
      result.first = builder_.getInt1(predicate == CmpInst::ICMP_NE);
      result.holds = both(moving.holds, builder_.CreateICmpUGT(builder_.CreateSub(fixed.first, low), span));
    } else {
      result.first = builder_.CreateICmp(predicate, low, fixed.first);
      Value* last = builder_.CreateICmp(predicate, plus(moving, moving.highest()), fixed.first);
      result.holds = both(in_order(moving, CmpInst::isSigned(predicate)), builder_.CreateICmpEQ(result.first, last));
    }
    result.holds = both(result.holds, fixed.holds);
    return result;
  }

  /// Divisions and remainders, and the shifts and masks that stand for them.
  std::optional<Known> divide(BinaryOperator& operation, const Known& moving, const Known& fixed) {
    enum { quotient, remainder, multiple } part = quotient;
    Type* type = operation.getType();
    Value* divisor = fixed.first;
    const APInt* constant = nullptr;
    match(divisor, m_APInt(constant));
    if (operation.isIntDivRem()) {
      if (constant && (constant->isZero() || constant->ugt(INT32_MAX))) return {};
      part = operation.getOpcode() == Instruction::SRem || operation.getOpcode() == Instruction::URem ? remainder
                                                                                                      : quotient;
    } else if (constant && match(&operation, m_Shr(m_Value(), m_Value())) && constant->ult(30)) {
      divisor = ConstantInt::get(type, 1 << constant->getZExtValue());
    } else if (constant && operation.getOpcode() == Instruction::And && !constant->isZero()) {
      // LLVM clears the top bits of a mask when it knows them to be zero in the value.
      const bool is_multiple = constant->isShiftedMask() && !(*constant)[0] && constant->getActiveBits() >= 31;
      if (!is_multiple && (!constant->isMask() || constant->getActiveBits() > 30)) return {};
      if (is_multiple && constant->countr_zero() > 29) return {};
      part = is_multiple ? multiple : remainder;
      divisor = ConstantInt::get(type, 1 << (is_multiple ? constant->countr_zero() : constant->getActiveBits()));
    } else {
      return {};
    }

    Known result{nullptr, Offsets(lanes_), both(moving.holds, fixed.holds)};
    auto require = [&](Value* condition) { result.holds = both(result.holds, condition); };
    Value* low = plus(moving, moving.lowest());
    const int64_t span = moving.highest() - moving.lowest();
    require(builder_.CreateICmpULT(low, ConstantInt::get(type, INT32_MAX - span)));
    const int64_t known_divisor = isa<ConstantInt>(divisor) ? cast<ConstantInt>(divisor)->getSExtValue() : 0;
    if (known_divisor == 0) {
      require(builder_.CreateICmpULT(builder_.CreateSub(divisor, ConstantInt::get(type, 1)),
                                     ConstantInt::get(type, INT32_MAX)));
    }
    Value* narrow = builder_.CreateBinaryIntrinsic(
        Intrinsic::umax, builder_.CreateTrunc(divisor, builder_.getInt32Ty()), builder_.getInt32(1));
    Value* whole = builder_.CreateZExt(
        builder_.CreateUDiv(builder_.CreateTrunc(moving.first, builder_.getInt32Ty()), narrow), type);
    Value* base = builder_.CreateMul(whole, divisor);
    Value* rest = builder_.CreateSub(moving.first, base);

    int64_t phase = 0;
    const bool repeats = known_divisor > 0 && isPowerOf2_64(known_divisor) && known_divisor <= 2 * span;
    if (repeats) {
      // The pattern is fixed once the first lane's remainder is known.
      phase = moving.at_origin & (known_divisor - 1);
      require(builder_.CreateICmpEQ(rest, ConstantInt::get(type, phase)));
    } else if (known_divisor > 0 && known_divisor < 4 * span) {
      return {};
    } else {
      require(builder_.CreateICmpSGE(rest, ConstantInt::getSigned(type, -moving.lowest())));
      require(builder_.CreateICmpULT(builder_.CreateAdd(rest, ConstantInt::get(type, moving.highest())), divisor));
    }
    for (auto [offset, original] : zip(result.offsets, moving.offsets)) {
      const int64_t steps = repeats ? (phase + original) >> Log2_64(known_divisor) : 0;
      offset = part == quotient ? steps : part == multiple ? steps * known_divisor : original - steps * known_divisor;
    }
    result.first = part == quotient ? whole : part == multiple ? base : repeats ? ConstantInt::get(type, phase) : rest;
    if (known_divisor > 0) {
      const int64_t steps = divideFloorSigned(moving.at_origin, known_divisor);
      result.at_origin = part == quotient   ? steps
                         : part == multiple ? steps * known_divisor
                                            : moving.at_origin - steps * known_divisor;
    }
    return result;
  }

  Function& region_;
  unsigned lanes_;
  IRBuilder<> builder_;  ///< Before all that the region had.
  DenseMap<Value*, Known> known_;
};

}  // namespace

unsigned assume_interior(Function& packet) {
  const unsigned assumed = Interior(packet, note(packet, Note::lanes)).assume();
  if (assumed != 0) run_passes(packet, {Stock::instsimplify, Stock::early_cse, Stock::adce, Stock::simplify_cfg});
  return assumed;
}

}  // namespace cruller::jit

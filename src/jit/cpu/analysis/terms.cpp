#include "jit/cpu/analysis/terms.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IntrinsicInst.h>

#include <numeric>

#include "jit/analysis/linear_sums.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// An id is below 2^31, so with steps and constants within these nothing overflows 64 bits.
constexpr int64_t largest_step = int64_t{1} << 28, largest_constant = int64_t{1} << 60;

bool is_number(TermRef term) { return term->kind == Term::number; }
bool is_constant(TermRef term) { return is_number(term) && term->affine.is_constant(); }

}  // namespace

Affine Affine::plus(const Affine& other, int64_t factor) const {
  Affine sum = *this;
  const auto add = [&](int64_t& total, uint64_t term) { total = static_cast<int64_t>(total + term * factor); };
  add(sum.constant, other.constant);
  for (unsigned d = 0; d < 3; ++d) add(sum.steps[d], other.steps[d]);
  return sum;
}

size_t Terms::Hash::operator()(const Term& term) const {
  const GroupSteps& steps = term.affine.steps;
  return hash_combine(term.type, term.source, term.affine.constant, steps[0], steps[1],
                      hash_combine_range(term.operands.begin(), term.operands.end()));
}

TermRef Terms::make(Term term) {
  if (is_number(&term)) {
    const unsigned bits = term.type->getIntegerBitWidth();
    term.affine.constant = SignExtend64(term.affine.constant, bits);
    for (int64_t& step : term.affine.steps) step = SignExtend64(step, bits);
  }
  return &*terms_.insert(std::move(term)).first;
}

int64_t Terms::in_sample(const Affine& affine) const {
  return std::inner_product(sample_.begin(), sample_.end(), affine.steps.begin(), affine.constant);
}

void Terms::bound(const Affine& affine, int64_t least, int64_t most) {
  if (affine.is_constant()) return;
  GroupSteps steps = affine.steps;
  const int64_t common = std::gcd(steps[0], std::gcd(steps[1], steps[2]));
  for (int64_t& step : steps) step /= common;
  auto& [low, high] = bounds_.try_emplace(steps, INT64_MIN, INT64_MAX).first->second;
  low = std::max(low, divideCeilSigned(least - affine.constant, common));
  high = std::min(high, divideFloorSigned(most - affine.constant, common));
}

/// The number's own value, for the groups in which it wraps as often as in the sample.
std::optional<Affine> Terms::unwrapped(TermRef number, bool is_signed) {
  Affine affine = number->affine;
  const auto is_beyond = [](int64_t value, int64_t limit) { return value > limit || value < -limit; };
  if (is_beyond(affine.constant, largest_constant) ||
      any_of(affine.steps, [&](int64_t step) { return is_beyond(step, largest_step); }))
    return {};
  const unsigned bits = number->type->getIntegerBitWidth();
  const int64_t raw = in_sample(affine);
  if (bits > 60) {
    if (bits < 64 || (!is_signed && raw < 0)) return {};
    if (!is_signed) bound(affine, 0, 4 * largest_constant);
    return affine;
  }
  affine.constant += (is_signed ? SignExtend64(raw, bits) : raw & maxIntN(bits + 1)) - raw;
  bound(affine, is_signed ? minIntN(bits) : 0, maxIntN(bits + !is_signed));
  return affine;
}

std::optional<bool> Terms::decide(CmpInst::Predicate predicate, TermRef a, TermRef b) {
  const bool is_signed = !CmpInst::isUnsigned(predicate);
  const std::optional<Affine> left = unwrapped(a, is_signed), right = unwrapped(b, is_signed);
  if (!left || !right) return {};
  const Affine difference = left->plus(*right, -1);
  const auto holds_at = [&](int64_t sign) {
    return ICmpInst::compare(APInt(64, sign, true), APInt(64, 0),
                             is_signed ? predicate : ICmpInst::getSignedPredicate(predicate));
  };
  const int64_t sign = std::clamp<int64_t>(in_sample(difference), -1, 1);
  const bool holds = holds_at(sign);
  // The difference may take each sign next to the sample's that gives the same answer.
  int64_t lowest = sign, highest = sign;
  while (lowest > -1 && holds_at(lowest - 1) == holds) --lowest;
  while (highest < 1 && holds_at(highest + 1) == holds) ++highest;
  bound(difference, lowest < 0 ? -4 * largest_constant : lowest, highest > 0 ? 4 * largest_constant : highest);
  return holds;
}

TermRef Terms::add_up(Instruction& instruction, ArrayRef<TermRef> operands) {
  const std::optional<LinearSum> sum = isa<AddrSpaceCastInst>(instruction) ? std::nullopt : linear_sum(instruction);
  if (!sum) return nullptr;
  Term total{Term::number, instruction.getType(), nullptr, {sum->constant}};
  for (const auto& [value, factor] : sum->terms) {
    TermRef part = operands[find(instruction.operands(), value) - instruction.op_begin()];
    std::optional<Affine> affine = part->affine;
    if (part->kind == Term::pointer) {
      total.kind = Term::pointer;
      total.source = part->source;
    } else if (!is_number(part)) {
      return nullptr;
    } else if (isa<GetElementPtrInst>(instruction) && !part->type->isIntegerTy(64)) {
      affine = unwrapped(part, true);
    }
    if (!affine) return nullptr;
    total.affine = total.affine.plus(*affine, factor);
  }
  return make(total);
}

/// Divisions by a constant that divides every step, and the shifts and masks that stand for them.
TermRef Terms::divide(Instruction& instruction, TermRef dividend, int64_t constant) {
  Type* type = instruction.getType();
  const unsigned opcode = instruction.getOpcode();
  const auto divides_steps = [&](int64_t divisor) {
    return divisor > 0 && all_of(dividend->affine.steps, [&](int64_t step) { return step % divisor == 0; });
  };
  if (opcode == Instruction::And) {
    // Either the mask keeps only bits that the steps leave alone, or it clears only such bits.
    const auto lies_below_steps = [&](int64_t bits) {
      return bits >= 0 && bits < largest_step && divides_steps(NextPowerOf2(bits));
    };
    if (lies_below_steps(constant)) return number(type, {dividend->affine.constant & constant});
    const int64_t top = constant < 0 ? 0 : static_cast<int64_t>(NextPowerOf2(constant));
    const std::optional<Affine> whole = top > 0 ? unwrapped(dividend, false) : dividend->affine;
    if (!whole || !lies_below_steps(~constant & (top - 1)) || (top > 0 && in_sample(*whole) >= top)) return nullptr;
    if (top > 0) bound(*whole, 0, top - 1);
    return number(type, {whole->constant & (constant | -top), whole->steps});
  }
  const bool shifts = opcode == Instruction::LShr || opcode == Instruction::AShr;
  if (shifts ? constant < 0 || constant > 60 : !instruction.isIntDivRem()) return nullptr;
  const int64_t divisor = shifts ? int64_t{1} << constant : constant;
  const bool truncates = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  std::optional<Affine> whole =
      divides_steps(divisor) ? unwrapped(dividend, opcode == Instruction::AShr || truncates) : std::nullopt;
  if (!whole || (truncates && in_sample(*whole) < 0)) return nullptr;
  if (truncates) bound(*whole, 0, 4 * largest_constant);
  const int64_t quotient = divideFloorSigned(whole->constant, divisor);
  if (opcode == Instruction::SRem || opcode == Instruction::URem)
    return number(type, {whole->constant - quotient * divisor});
  for (int64_t& step : whole->steps) step /= divisor;
  return number(type, {quotient, whole->steps});
}

/// Null if the result is no number or pointer.
TermRef Terms::compute(Instruction& instruction, ArrayRef<TermRef> operands) {
  Type* type = instruction.getType();
  if (isa<SelectInst>(instruction) && is_constant(operands[0])) return operands[operands[0]->affine.constant ? 1 : 2];
  if (TermRef sum = add_up(instruction, operands)) return sum;
  if (isa<CallInst>(instruction)) operands = operands.drop_back();
  if (!type->isIntegerTy() || type->getIntegerBitWidth() > 64 || operands.empty() || !all_of(operands, is_number))
    return nullptr;

  if (auto* test = dyn_cast<ICmpInst>(&instruction)) {
    const std::optional<bool> holds = decide(test->getPredicate(), operands[0], operands[1]);
    return holds ? number(type, {*holds}) : nullptr;
  }
  if (auto* extreme = dyn_cast<MinMaxIntrinsic>(&instruction)) {
    // At a tie, the one that moves is the likelier to go on being chosen.
    const bool moves_first = !is_constant(operands[0]);
    const std::optional<bool> holds =
        decide(CmpInst::getNonStrictPredicate(extreme->getPredicate()), operands[!moves_first], operands[moves_first]);
    return holds ? operands[*holds != moves_first] : nullptr;
  }
  if (isa<SExtInst, ZExtInst>(instruction)) {
    const std::optional<Affine> whole = unwrapped(operands[0], isa<SExtInst>(instruction));
    return whole ? number(type, *whole) : nullptr;
  }
  if (auto* call = dyn_cast<IntrinsicInst>(&instruction); call && call->getIntrinsicID() == Intrinsic::abs) {
    const std::optional<bool> is_negative = decide(CmpInst::ICMP_SLT, operands[0], number(type, {}));
    return is_negative ? number(type, Affine().plus(operands[0]->affine, *is_negative ? -1 : 1)) : nullptr;
  }
  if (!instruction.isBinaryOp()) return nullptr;
  if (all_of(operands, is_constant)) {
    const auto constant = [&](unsigned i) { return ConstantInt::getSigned(type, operands[i]->affine.constant); };
    auto* folded = dyn_cast_or_null<ConstantInt>(
        ConstantFoldBinaryOpOperands(instruction.getOpcode(), constant(0), constant(1), instruction.getDataLayout()));
    return folded ? number(type, {folded->getSExtValue()}) : nullptr;
  }
  if (instruction.getOpcode() == Instruction::Mul && any_of(operands, is_constant)) {
    const bool is_second = is_constant(operands[1]);
    return number(type, Affine().plus(operands[!is_second]->affine, operands[is_second]->affine.constant));
  }
  return is_constant(operands[1]) ? divide(instruction, operands[0], operands[1]->affine.constant) : nullptr;
}

Instruction* Terms::first_like(Instruction& instruction) {
  Instruction*& first = first_likes_[&instruction];
  if (first) return first;
  const auto found = find_if(kinds_of_operation_, [&](Instruction* other) {
    return other->isSameOperationAs(&instruction) &&
           (!isa<FPMathOperator>(other) || !(other->getFastMathFlags() != instruction.getFastMathFlags()));
  });
  return first = found != kinds_of_operation_.end() ? *found : kinds_of_operation_.emplace_back(&instruction);
}

TermRef Terms::apply(Instruction& instruction, ArrayRef<TermRef> operands) {
  if (TermRef known = compute(instruction, operands)) return known;
  return make(
      {Term::operation, instruction.getType(), first_like(instruction), {}, {operands.begin(), operands.end()}});
}

}  // namespace cruller::jit

// There are two flag registers, so a condition is compared again wherever it is tested.
#include <llvm/IR/PatternMatch.h>

#include "gen/select/selector.h"

namespace cruller::gen {
namespace {

/// Longer runs are cheaper as masks, when several instructions test them.
constexpr size_t max_comparisons = 4;

Condition condition_for(llvm::CmpInst::Predicate predicate) {
  using P = llvm::CmpInst;
  switch (llvm::CmpInst::isUnsigned(predicate) ? llvm::CmpInst::getSignedPredicate(predicate) : predicate) {
    case P::ICMP_EQ:
    case P::FCMP_OEQ: return Condition::z;
    case P::ICMP_NE:
    case P::FCMP_UNE: return Condition::nz;
    case P::ICMP_SGT:
    case P::FCMP_OGT: return Condition::g;
    case P::ICMP_SGE:
    case P::FCMP_OGE: return Condition::ge;
    case P::ICMP_SLT:
    case P::FCMP_OLT: return Condition::l;
    case P::ICMP_SLE:
    case P::FCMP_OLE: return Condition::le;
    default: return Condition::none;
  }
}

}  // namespace

Test Selector::integer_test(const llvm::ICmpInst& compare) {
  const Operands a = extended(compare.getOperand(0), compare.isSigned());
  const Operands b = extended(compare.getOperand(1), compare.isSigned());
  Test test{{{condition_for(compare.getUnsignedPredicate()), a[0], b[0]}}};
  for (size_t i = 1; i < a.size(); ++i) {
    if (a[i].is_immediate() && b[i].is(a[i].value)) continue;
    const bool differs = compare.getPredicate() == llvm::CmpInst::ICMP_NE;
    test.comparisons.push_back({differs ? Condition::nz : Condition::z, a[i], b[i], differs});
    if (compare.isRelational())
      test.comparisons.push_back({condition_for(compare.getStrictPredicate()), a[i], b[i], true});
  }
  return test;
}

Test Selector::float_test(const llvm::FCmpInst& compare) {
  using P = llvm::CmpInst;
  const llvm::Type* type = compare.getOperand(0)->getType();
  if (!type->isFloatTy() && !type->isDoubleTy()) unsupported(compare);
  const auto operand = [&](unsigned i) {
    return type->isFloatTy() ? real(compare.getOperand(i)) : gathered(compare.getOperand(i));
  };
  const Operand a = operand(0);
  const Operand b = operand(1);
  const bool inverted = P::isUnordered(compare.getPredicate()) && compare.getPredicate() != P::FCMP_UNE;
  const P::Predicate predicate = inverted ? compare.getInversePredicate() : compare.getPredicate();
  if (predicate == P::FCMP_ONE) return {{{Condition::l, a, b}, {Condition::g, a, b, true}}, inverted};
  if (predicate == P::FCMP_ORD) {
    Test test{{{Condition::z, a, a}}, inverted};
    if (!b.is(0)) test.comparisons.push_back({Condition::z, b, b});
    return test;
  }
  if (condition_for(predicate) == Condition::none) unsupported(compare);
  return {{{condition_for(predicate), a, b}}, inverted};
}

Test Selector::test_of(const Value* condition) {
  using namespace llvm::PatternMatch;
  const auto by_mask = [&](const Value* value) {
    return Test{{{Condition::nz, builder_.with_sign(one(value), true), immediate(0, Type::d)}}};
  };
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(condition);
  // From another block, a mask keeps one register alive rather than all that was compared.
  if (!instruction ||
      (instruction->getParent() != block_ && !(llvm::isa<llvm::CmpInst>(instruction) && instruction->hasOneUse())))
    return by_mask(condition);
  if (const auto* compare = llvm::dyn_cast<llvm::ICmpInst>(condition)) return integer_test(*compare);
  if (const auto* compare = llvm::dyn_cast<llvm::FCmpInst>(condition)) return float_test(*compare);
  const Value* a = nullptr;
  const Value* b = nullptr;
  if (match(condition, m_Not(m_Value(a)))) {
    Test test = test_of(a);
    test.inverted = !test.inverted;
    return test;
  }
  const bool widens = match(condition, m_LogicalOr(m_Value(a), m_Value(b)));
  if (!widens && !match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))) return by_mask(condition);
  const auto operand_test = [&](const Value* value) {
    return value->hasOneUse() || llvm::isa<llvm::CmpInst>(value) ? test_of(value) : by_mask(value);
  };
  Test first = operand_test(a);
  Test second = operand_test(b);
  if (first.comparisons.size() < second.comparisons.size()) {
    std::swap(first, second);
    std::swap(a, b);
  }
  if (first.inverted != second.inverted) (first.inverted ? first : second) = by_mask(first.inverted ? a : b);
  if (second.comparisons.size() > 1 || first.comparisons.size() >= max_comparisons) return by_mask(condition);
  second.comparisons[0].widens = widens != first.inverted;
  first.comparisons.push_back(second.comparisons[0]);
  return first;
}

Operands Selector::select_choice(const llvm::SelectInst& choice) {
  using namespace llvm::PatternMatch;
  const Value* x = nullptr;
  const Value* y = nullptr;
  if (choice.getCondition()->getType()->isVectorTy()) unsupported(choice);
  if (match(&choice, m_LogicalAnd(m_Value(x), m_Value(y)))) return {builder_.logic(Opcode::and_, one(x), one(y))};
  if (match(&choice, m_LogicalOr(m_Value(x), m_Value(y)))) return {builder_.logic(Opcode::or_, one(x), one(y))};
  const Test test = test_of(choice.getCondition());
  Operands result = parts(choice.getTrueValue());
  const Operands otherwise = parts(choice.getFalseValue());
  for (size_t i = 0; i < result.size(); ++i) result[i] = builder_.select(test, result[i], otherwise[i]);
  return result;
}

}  // namespace cruller::gen

#include "jit/analysis/addresses.h"

#include <llvm/IR/PatternMatch.h>

#include "jit/analysis/linear_sums.h"

namespace cruller::jit {
namespace {

using namespace llvm;

constexpr size_t most_split_terms = 32;
constexpr unsigned max_expression_depth = 64;

TermSum scaled_sum(TermSum sum, uint32_t factor) {
  for (AddressTerm& term : sum.terms) term.coefficient *= factor;
  std::erase_if(sum.terms, [](const AddressTerm& term) { return term.coefficient == 0; });
  sum.constant *= factor;
  return sum;
}

TermSum joined_sum(TermSum a, const TermSum& b) {
  for (const AddressTerm& term : b.terms) {
    const auto same = find_if(
        a.terms, [&](const AddressTerm& other) { return other.leaf == term.leaf && other.factor == term.factor; });
    same == a.terms.end() ? a.terms.push_back(term) : void(same->coefficient += term.coefficient);
  }
  a.constant += b.constant;
  std::ranges::sort(a.terms);
  return scaled_sum(a, 1);
}

bool has_32_bits(const Value* value) {
  return value->getType()->isPointerTy() || value->getType()->getScalarSizeInBits() >= 32;
}

}  // namespace

TermSum AddressSplitter::leaf(Value* value) {
  const auto [entry, added] = leaf_numbers_.try_emplace(value, leaves_.size());
  if (added) leaves_.push_back(value);
  return {{{entry->second}}};
}

TermSum AddressSplitter::split(Value* value) {
  if (const auto known = sums_.find(value); known != sums_.end()) return known->second;
  if (depth_ == max_expression_depth) return leaf(value);
  ++depth_;
  TermSum sum = expand(value);
  --depth_;
  const bool is_step = isa<GetElementPtrInst, CastInst>(value);
  if (!is_step && (sum.terms.size() > most_split_terms || (keeps_whole_ && keeps_whole_(value, sum))))
    sum = leaf(value);
  return sums_[value] = sum;
}

TermSum AddressSplitter::expand(Value* value) {
  using namespace PatternMatch;
  const APInt* number = nullptr;
  Value *a = nullptr, *b = nullptr;
  if (match(value, m_APInt(number))) return {{}, static_cast<uint32_t>(number->sextOrTrunc(32).getZExtValue())};
  if (isa<ConstantPointerNull, UndefValue>(value)) return {};
  // A narrower value is an index, which is extended with its sign. What is frozen may not be the sum that it looks.
  if (!has_32_bits(value) || isa<FreezeInst>(value)) return leaf(value);
  if (const std::optional<LinearSum> step = linear_sum(value, layout_)) {
    TermSum sum{{}, static_cast<uint32_t>(step->constant)};
    for (const auto& [term, factor] : step->terms) sum = joined_sum(sum, scaled_sum(split(term), factor));
    return sum;
  }
  if (auto* cast = dyn_cast<Operator>(value); cast && Instruction::isCast(cast->getOpcode())) {
    a = cast->getOperand(0);
    // Where addresses have more bits, one that is made from a number may be in another buffer.
    const bool loses_buffer = value->getType()->isPointerTy() && layout_.getIndexTypeSizeInBits(value->getType()) > 32;
    return a->getType()->isIntOrPtrTy() && has_32_bits(a) && !loses_buffer ? split(a) : leaf(value);
  }
  if (match(value, m_And(m_Value(a), m_APInt(number))) && number->countr_one() >= 32) return split(a);
  if (match(value, m_Shr(m_Shl(m_Value(a), m_SpecificInt(32)), m_SpecificInt(32))) && value->getType()->isIntegerTy(64))
    return split(a);
  return match(value, m_Mul(m_Value(a), m_Value(b))) ? product(a, b, value) : leaf(value);
}

TermSum AddressSplitter::product(Value* a, Value* b, Value* whole) {
  TermSum sum = split(a);
  TermSum other = split(b);
  const auto complexity = [&](const TermSum& side) {
    return std::tuple(count_varying(side.terms) != 0, side.terms.size(), side.constant != 0);
  };
  if (complexity(sum) < complexity(other)) {
    std::swap(sum, other);
    std::swap(a, b);
  }
  if (other.terms.empty()) return scaled_sum(sum, other.constant);
  const bool has_product = any_of(sum.terms, [](const AddressTerm& term) { return term.factor != 0; });
  if (!varies_ || varies_(b) || has_product || count_varying(sum.terms) > 1) return leaf(whole);
  const bool is_simple = other.terms.size() == 1 && other.constant == 0 && other.terms[0].factor == 0;
  const AddressTerm factor = is_simple ? other.terms[0] : leaf(b).terms[0];
  for (AddressTerm& term : sum.terms) term.factor = factor.leaf;
  return scaled_sum(joined_sum({sum.terms}, {{{factor.leaf, 0, sum.constant}}}), factor.coefficient);
}

size_t AddressSplitter::count_varying(const AddressTerms& terms) const {
  return count_if(terms, [&](const AddressTerm& term) { return varies(term); });
}

}  // namespace cruller::jit

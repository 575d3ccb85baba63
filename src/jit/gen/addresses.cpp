#include "jit/gen/addresses.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/PatternMatch.h>

namespace cruller::jit {
namespace {

using namespace llvm;

/// Beyond these, regrouping would repeat more work than it saves.
constexpr size_t max_varying_terms = 3;
constexpr size_t max_terms = 12;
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

TermSum Addresses::leaf(Value* value) {
  const auto [entry, added] = leaf_numbers_.try_emplace(value, leaves_.size());
  if (added) leaves_.push_back(value);
  return {{{entry->second}}};
}

TermSum Addresses::decompose(Value* value) {
  if (const auto known = sums_.find(value); known != sums_.end()) return known->second;
  if (depth_ == max_expression_depth) return leaf(value);
  ++depth_;
  TermSum sum = expand(value);
  --depth_;
  const size_t varying = count_if(sum.terms, [&](const AddressTerm& term) { return varies(term); });
  // A scalar with no constant to find is best left as it was computed.
  const bool is_plain_scalar = varying == 0 && sum.constant == 0 &&
                               (sum.terms.size() > 1 || (sum.terms.size() == 1 && sum.terms[0].factor != 0));
  if (!isa<GetElementPtrInst>(value) && !isa<CastInst>(value) &&
      (is_plain_scalar || varying > max_varying_terms || sum.terms.size() > max_terms))
    sum = leaf(value);
  return sums_[value] = sum;
}

TermSum Addresses::expand(Value* value) {
  using namespace PatternMatch;
  const APInt* number = nullptr;
  Value* a = nullptr;
  Value* b = nullptr;
  if (match(value, m_APInt(number))) return {{}, static_cast<uint32_t>(number->sextOrTrunc(32).getZExtValue())};
  if (isa<ConstantPointerNull, UndefValue>(value)) return {};
  if (!has_32_bits(value)) return leaf(value);  // An index, which is extended with its sign.
  if (auto* element = dyn_cast<GEPOperator>(value)) {
    MapVector<Value*, APInt> indices;
    APInt constant(32, 0);
    element->collectOffset(layout_, 32, indices, constant);
    TermSum sum =
        joined_sum(decompose(element->getPointerOperand()), {{}, static_cast<uint32_t>(constant.getZExtValue())});
    for (const auto& [index, scale] : indices)
      sum = joined_sum(sum, scaled_sum(decompose(index), scale.getZExtValue()));
    return sum;
  }
  if (auto* cast = dyn_cast<Operator>(value); cast && Instruction::isCast(cast->getOpcode())) {
    a = cast->getOperand(0);
    return a->getType()->isIntOrPtrTy() && has_32_bits(a) ? decompose(a) : leaf(value);
  }
  if (match(value, m_AddLike(m_Value(a), m_Value(b)))) {
    const TermSum first = decompose(a);
    return joined_sum(first, decompose(b));
  }
  if (match(value, m_Sub(m_Value(a), m_Value(b)))) {
    const TermSum first = decompose(a);
    return joined_sum(first, scaled_sum(decompose(b), -1));
  }
  if (match(value, m_Shl(m_Value(a), m_APInt(number))) && number->ult(32))
    return scaled_sum(decompose(a), 1U << number->getZExtValue());
  if (match(value, m_And(m_Value(a), m_APInt(number))) && number->countr_one() >= 32) return decompose(a);
  if (match(value, m_Shr(m_Shl(m_Value(a), m_SpecificInt(32)), m_SpecificInt(32))) && value->getType()->isIntegerTy(64))
    return decompose(a);
  return match(value, m_Mul(m_Value(a), m_Value(b))) ? product(a, b, value) : leaf(value);
}

/// Multiplies out, if one side is uniform: (lane + row) * pitch is lane * pitch + row * pitch.
TermSum Addresses::product(Value* a, Value* b, Value* whole) {
  TermSum sum = decompose(a);
  TermSum other = decompose(b);
  const auto complexity = [&](const TermSum& side) {
    return std::tuple(varies(side.terms), side.terms.size(), side.constant != 0);
  };
  if (complexity(sum) < complexity(other)) {
    std::swap(sum, other);
    std::swap(a, b);
  }
  if (other.terms.empty()) return scaled_sum(sum, other.constant);
  const bool has_product = any_of(sum.terms, [](const AddressTerm& term) { return term.factor != 0; });
  if (uniformity_.varies(b) || has_product ||
      count_if(sum.terms, [&](const AddressTerm& term) { return varies(term); }) > 1)
    return leaf(whole);
  const bool is_simple = other.terms.size() == 1 && other.constant == 0 && other.terms[0].factor == 0;
  const AddressTerm factor = is_simple ? other.terms[0] : leaf(b).terms[0];
  for (AddressTerm& term : sum.terms) term.factor = factor.leaf;
  return scaled_sum(joined_sum({sum.terms}, {{{factor.leaf, 0, sum.constant}}}), factor.coefficient);
}

bool Addresses::varies(const AddressTerms& terms) const {
  return any_of(terms, [&](const AddressTerm& term) { return varies(term); });
}

void Addresses::plan(const TermSum& sum) {
  if (!first_constants_.emplace(sum.terms, sum.constant).second) return;
  for (const AddressTerm& term : sum.terms) ++sharing_[term];
}

unsigned Addresses::loop_depth(const AddressTerm& term) const {
  unsigned depth = 0;
  for (const uint32_t number : {term.leaf, term.factor}) {
    const auto* instruction = dyn_cast_or_null<Instruction>(leaves_[number]);
    if (instruction) depth = std::max(depth, uniformity_.loops().getLoopDepth(instruction->getParent()));
  }
  return depth;
}

Value* Addresses::build(IRBuilder<>& builder, const AddressTerm& term) const {
  const auto dword = [&](uint32_t number) {
    Value* value = leaves_[number];
    return value->getType()->isPointerTy() ? builder.CreatePtrToInt(value, builder.getInt32Ty())
                                           : builder.CreateSExtOrTrunc(value, builder.getInt32Ty());
  };
  Value* scaled = dword(term.factor ? term.factor : term.leaf);
  if (term.coefficient != 1) scaled = builder.CreateMul(scaled, builder.getInt32(term.coefficient));
  return term.factor ? builder.CreateMul(dword(term.leaf), scaled) : scaled;
}

Value* Addresses::build(IRBuilder<>& builder, const TermSum& sum) {
  struct Part {
    unsigned depth;
    unsigned sharing;
    bool varies;
    Value* value;
  };
  AddressTerms terms = sum.terms;
  std::ranges::sort(terms, {},
                    [&](const AddressTerm& term) { return std::tuple(loop_depth(term), ~sharing_[term], term); });
  // Each varying term is a part, and so are the uniform ones of each depth together.
  std::vector<Part> parts;
  uint32_t constant = sum.constant;
  for (const AddressTerm& term : terms) {
    const Part part{loop_depth(term), sharing_[term], varies(term), build(builder, term)};
    const auto uniform = find_if(parts, [&](const Part& other) { return !other.varies && other.depth == part.depth; });
    if (part.varies || uniform == parts.end()) {
      parts.push_back(part);
    } else {
      *uniform = {part.depth, part.sharing, false, builder.CreateAdd(uniform->value, part.value)};
    }
  }
  // The first of a run of neighbours gets its constant for a scalar addition.
  const uint32_t first = first_constants_[sum.terms];
  if (const auto uniform = find_if(parts, [](const Part& part) { return !part.varies; });
      uniform != parts.end() && first != 0 && varies(terms)) {
    uniform->value = builder.CreateAdd(uniform->value, builder.getInt32(first));
    constant -= first;
  }
  std::ranges::sort(parts, {}, [](const Part& part) { return std::tuple(part.depth, ~part.sharing, part.varies); });
  Value* total = nullptr;
  for (const Part& part : parts) total = total ? builder.CreateAdd(total, part.value) : part.value;
  return !total ? builder.getInt32(constant) : constant ? builder.CreateAdd(total, builder.getInt32(constant)) : total;
}

}  // namespace cruller::jit

#include "jit/gen/addresses.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// Beyond these, regrouping would repeat more work than it saves.
constexpr size_t max_varying_terms = 3;
constexpr size_t max_terms = 12;

}  // namespace

Addresses::Addresses(const DataLayout& layout, const gen::Uniformity& uniformity)
    : AddressSplitter(
          layout, [&uniformity](Value* value) { return uniformity.varies(value); },
          [this](Value*, const TermSum& sum) { return is_best_left_whole(sum); }),
      uniformity_(uniformity) {}

bool Addresses::is_best_left_whole(const TermSum& sum) const {
  const size_t varying = count_varying(sum.terms);
  // A scalar with no constant to find is best left as it was computed.
  const bool is_plain_scalar = varying == 0 && sum.constant == 0 &&
                               (sum.terms.size() > 1 || (sum.terms.size() == 1 && sum.terms[0].factor != 0));
  return is_plain_scalar || varying > max_varying_terms || sum.terms.size() > max_terms;
}

void Addresses::plan(const TermSum& sum) {
  if (!first_constants_.emplace(sum.terms, sum.constant).second) return;
  for (const AddressTerm& term : sum.terms) ++sharing_[term];
}

unsigned Addresses::loop_depth(const AddressTerm& term) const {
  unsigned depth = 0;
  for (const uint32_t number : {term.leaf, term.factor}) {
    const auto* instruction = dyn_cast_or_null<Instruction>(value_of(number));
    if (instruction) depth = std::max(depth, uniformity_.loops().getLoopDepth(instruction->getParent()));
  }
  return depth;
}

Value* Addresses::build(IRBuilder<>& builder, const AddressTerm& term) const {
  const auto dword = [&](uint32_t number) {
    Value* value = value_of(number);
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
      uniform != parts.end() && first != 0 && count_varying(terms) != 0) {
    uniform->value = builder.CreateAdd(uniform->value, builder.getInt32(first));
    constant -= first;
  }
  std::ranges::sort(parts, {}, [](const Part& part) { return std::tuple(part.depth, ~part.sharing, part.varies); });
  Value* total = nullptr;
  for (const Part& part : parts) total = total ? builder.CreateAdd(total, part.value) : part.value;
  return !total ? builder.getInt32(constant) : constant ? builder.CreateAdd(total, builder.getInt32(constant)) : total;
}

}  // namespace cruller::jit

#include "jit/cpu/aarch64/byte_sums.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "jit/cpu/aarch64/registers.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace neon {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

/// For the truncation to words of a sum of what Isa::sum_byte_differences makes.
Value* add_differences_narrowly(IRBuilder<>& builder, Instruction& truncation) {
  constexpr unsigned most_terms = UINT16_MAX / (4 * UINT8_MAX);
  constexpr Intrinsic::ID add_pairs = Intrinsic::aarch64_neon_uaddlp;
  const unsigned lanes = element_count(truncation.getType());
  if (!isa<TruncInst>(truncation) || !truncation.getOperand(0)->getType()->isIntOrIntVectorTy(64) || lanes % 4 != 0 ||
      truncation.getType()->getScalarSizeInBits() > 32)
    return nullptr;
  const SmallVector<Value*> terms = terms_of(truncation.getOperand(0));
  SmallVector<SmallVector<Value*>> pairs_by_register(lanes / 2);
  for (Value* term : terms) {
    const SmallVector<Value*> registers = registers_behind(term);
    if (registers.empty() || terms.size() > most_terms) return nullptr;
    for (auto [sums, pairs] : zip(registers, pairs_by_register)) {
      if (!match(sums, m_Intrinsic<add_pairs>(m_Intrinsic<add_pairs>(m_Value(pairs.emplace_back())))) ||
          !match(pairs.back(), m_Intrinsic<add_pairs>()))
        return nullptr;
    }
  }
  const auto total = [&](ArrayRef<Value*> pairs) {
    Value* sum = pairs[0];
    for (Value* more : pairs.drop_front()) sum = builder.CreateAdd(sum, more);
    return sum;
  };
  SmallVector<Value*> words;
  for (unsigned i = 0; i < pairs_by_register.size(); i += 2) {
    Value* low = total(pairs_by_register[i]);
    Value* fours = builder.CreateBinaryIntrinsic(Intrinsic::aarch64_neon_addp, low, total(pairs_by_register[i + 1]));
    words.push_back(
        builder.CreateIntrinsic(add_pairs, {FixedVectorType::get(builder.getInt32Ty(), 4), fours->getType()}, fours));
  }
  return builder.CreateTrunc(join(builder, words), truncation.getType());
}

/// For an absolute difference that is widened and added. LLVM makes `uabal` of it only if it is given half registers.
Value* widen_differences_by_halves(IRBuilder<>& builder, Instruction& widening) {
  Value *a = nullptr, *b = nullptr;
  const auto difference = m_Sub(m_UMax(m_Value(a), m_Value(b)), m_c_UMin(m_Deferred(a), m_Deferred(b)));
  const unsigned count = elements_in_register(widening.getType());
  if (count == 0 || !match(&widening, m_OneUse(m_ZExt(difference))) ||
      widening.user_back()->getOpcode() != Instruction::Add ||
      count * a->getType()->getScalarSizeInBits() != register_bits / 2 || !elements_in_register(a->getType()))
    return nullptr;
  SmallVector<Value*> parts;
  for (unsigned first = 0; first < element_count(a->getType()); first += count) {
    Value* left = slice(builder, {a, first}, count);
    Value* half = builder.CreateBinaryIntrinsic(Intrinsic::aarch64_neon_uabd, left, slice(builder, {b, first}, count));
    parts.push_back(builder.CreateZExt(half, half->getType()->getExtendedType()));
  }
  return join(builder, parts);
}

/// One of each lane's four bytes, widened.
std::optional<Strand> as_byte_of_four(Value* factor, bool is_signed) {
  auto* widening = dyn_cast<CastInst>(factor);
  if (!widening || widening->getOpcode() != (is_signed ? Instruction::SExt : Instruction::ZExt) ||
      !widening->getSrcTy()->isIntOrIntVectorTy(8))
    return std::nullopt;
  const std::optional<Strand> strand = as_strand(widening->getOperand(0));
  return strand && strand->stride == 4 ? strand : std::nullopt;
}

/// The products of one vector's bytes with their weights.
struct Dot {
  std::array<Value*, 4> products{};
  std::array<Value*, 4> weights{};  ///< Where all lanes have the same.
};

class DotFinder {
 public:
  DotFinder(Instruction& sum, bool is_signed) : layout_(sum.getDataLayout()), is_signed_(is_signed) {
    for (Value* term : terms_of(&sum)) {
      Value *a = nullptr, *b = nullptr;
      if (!match(term, m_Mul(m_Value(a), m_Value(b))) || !(add(term, a, b) || add(term, b, a))) others_.push_back(term);
    }
  }

  /// Null if there is none with three products or four.
  Value* rewrite(IRBuilder<>& builder) {
    dots_.remove_if([&](const auto& entry) {
      const Dot& dot = entry.second;
      if (count(dot.products, nullptr) <= (entry.first.second ? 0 : 1)) return false;
      copy_if(dot.products, std::back_inserter(others_), [](Value* product) { return product; });
      return true;
    });
    if (dots_.empty()) return nullptr;
    const unsigned lanes = element_count(dots_.front().first.first->getType()) / 4;
    Value* sum = Constant::getNullValue(FixedVectorType::get(builder.getInt32Ty(), lanes));
    for (Value* other : others_) sum = match(sum, m_Zero()) ? other : builder.CreateAdd(sum, other);
    for (const auto& [vectors, dot] : dots_) {
      Value* weights = vectors.second ? nullptr : repeated_weights(builder, dot);
      SmallVector<Value*> parts;
      for (unsigned lane = 0; lane < lanes; lane += 4) {
        const std::array operands = {slice(builder, {sum, lane}, 4), slice(builder, {vectors.first, lane * 4}, 16),
                                     weights ? weights : slice(builder, {vectors.second, lane * 4}, 16)};
        parts.push_back(
            builder.CreateIntrinsic(is_signed_ ? Intrinsic::aarch64_neon_sdot : Intrinsic::aarch64_neon_udot,
                                    {operands[0]->getType(), operands[1]->getType()}, operands));
      }
      sum = join(builder, parts);
    }
    return sum;
  }

 private:
  bool add(Value* product, Value* factor, Value* weight) {
    const std::optional<Strand> byte = as_byte_of_four(factor, is_signed_), other = as_byte_of_four(weight, is_signed_);
    Value* common = getSplatValue(weight);
    if (!byte || !(other ? other->index == byte->index : common && fits_byte(common))) return false;
    std::pair<Value*, Value*> vectors = {byte->whole, other ? other->whole : nullptr};
    if (other && dots_.contains({vectors.second, vectors.first})) std::swap(vectors.first, vectors.second);
    Dot& dot = dots_[vectors];
    if (dot.products[byte->index]) return false;
    dot.products[byte->index] = product;
    dot.weights[byte->index] = common;
    return true;
  }

  bool fits_byte(Value* word) const {
    return (is_signed_ ? ComputeMaxSignificantBits(word, layout_)
                       : computeKnownBits(word, layout_).countMaxActiveBits()) <= 8;
  }

  static Value* repeated_weights(IRBuilder<>& builder, const Dot& dot) {
    Value* word = builder.getInt32(0);
    for (const auto& [i, weight] : enumerate(dot.weights)) {
      if (weight) word = builder.CreateOr(builder.CreateShl(builder.CreateAnd(weight, UINT8_MAX), i * 8), word);
    }
    return builder.CreateBitCast(builder.CreateVectorSplat(4, word), FixedVectorType::get(builder.getInt8Ty(), 16));
  }

  const DataLayout& layout_;
  const bool is_signed_;
  MapVector<std::pair<Value*, Value*>, Dot> dots_;  ///< By both vectors, or by one and null.
  SmallVector<Value*> others_;
};

Value* make_dot_products(IRBuilder<>& builder, Instruction& sum) {
  if (sum.getOpcode() != Instruction::Add || !sum.getType()->isIntOrIntVectorTy(32) ||
      element_count(sum.getType()) % 4 != 0)
    return nullptr;
  // A sum is looked at once, from its root.
  if (sum.hasOneUse() && sum.user_back()->getOpcode() == Instruction::Add &&
      sum.user_back()->getParent() == sum.getParent())
    return nullptr;
  Value* of_unsigned = DotFinder(sum, false).rewrite(builder);
  return of_unsigned ? of_unsigned : DotFinder(sum, true).rewrite(builder);
}

}  // namespace
}  // namespace neon

void shorten_difference_sums(llvm::Function& function) {
  neon::rewrite_each(function, neon::add_differences_narrowly);
  neon::rewrite_each(function, neon::widen_differences_by_halves);
}

void use_dot_products(llvm::Function& function) { neon::rewrite_each(function, neon::make_dot_products); }

}  // namespace cruller::jit

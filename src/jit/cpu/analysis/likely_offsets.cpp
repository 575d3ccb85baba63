#include "jit/cpu/analysis/likely_offsets.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/analysis/linear_sums.h"

namespace cruller::jit {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

class Guesser {
 public:
  Guesser(const Shapes& shapes, unsigned lanes) : shapes_(shapes), lanes_(lanes) {}

  std::optional<Offsets> guess(Value* value) {
    if (shapes_.is_uniform(value)) return Offsets(lanes_);
    if (const Shape& shape = shapes_.of(value); shape.kind == Shape::linear) return shape.offsets;
    if (const auto [known, is_new] = guesses_.try_emplace(value); !is_new) return known->second;
    std::optional<Offsets> offsets = guess_anew(*cast<Instruction>(value));
    return guesses_[value] = std::move(offsets);
  }

 private:
  std::optional<Offsets> guess_anew(Instruction& instruction) {
    if (const auto step = linear_sum(instruction)) {
      Offsets sum(lanes_);
      for (const auto& [value, factor] : step->terms) {
        const std::optional<Offsets> term = guess(value);
        if (!term) return {};
        add_scaled(sum, *term, factor, instruction.getType());
      }
      return sum;
    }
    if (isa<SelectInst, PHINode, MinMaxIntrinsic>(instruction) || match(&instruction, m_Intrinsic<Intrinsic::abs>())) {
      // Of a coordinate, its mirror image and a bound, the first is the likeliest.
      std::optional<Offsets> best;
      for (Value* choice : instruction.operands()) {
        if (choice->getType() != instruction.getType() || shapes_.is_uniform(choice)) continue;
        if (std::optional<Offsets> offsets = guess(choice); offsets && (!best || offsets->back() > best->back()))
          best = offsets;
      }
      return best;
    }
    if (!isa<BinaryOperator, SExtInst, ZExtInst>(instruction)) return {};
    std::optional<Offsets> offsets = guess(instruction.getOperand(0));
    if (!offsets || isa<CastInst>(instruction)) return offsets;
    if (!shapes_.is_uniform(instruction.getOperand(1))) return {};
    if (all_zero(*offsets)) return offsets;
    const APInt* constant = nullptr;
    match(instruction.getOperand(1), m_APInt(constant));
    auto in_steps_of = [&](unsigned shift, unsigned back) {
      for (int64_t& offset : *offsets) offset = offset >> shift << back;
      return offsets;
    };
    const bool is_large = !constant || constant->ugt(4 * lanes_);
    switch (instruction.getOpcode()) {
      case Instruction::AShr:
      case Instruction::LShr:
        return constant && constant->ult(32) ? in_steps_of(constant->getZExtValue(), 0) : std::nullopt;
      case Instruction::SDiv:
      case Instruction::UDiv:
        if (constant && constant->isPowerOf2()) return in_steps_of(constant->logBase2(), 0);
        return is_large ? std::optional(Offsets(lanes_)) : std::nullopt;
      case Instruction::Xor:
      case Instruction::SRem:
      case Instruction::URem: return is_large ? offsets : std::nullopt;
      case Instruction::And:
        if (!is_large || (constant && !constant->isShiftedMask())) return {};
        return constant ? in_steps_of(constant->countr_zero(), constant->countr_zero()) : offsets;
      default: return {};
    }
  }

  const Shapes& shapes_;
  unsigned lanes_;
  DenseMap<Value*, std::optional<Offsets>> guesses_;
};

}  // namespace

std::optional<Offsets> likely_offsets(const Shapes& shapes, unsigned lanes, Value* value) {
  return Guesser(shapes, lanes).guess(value);
}

}  // namespace cruller::jit

#include "jit/cpu/analysis/float_grids.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include <cmath>
#include <numeric>

namespace cruller::jit {
namespace {

using namespace llvm;
using Grid = std::optional<FloatGrid>;

/// Only 0 is on it, so it is coarser than any other.
constexpr FloatGrid only_zero{256, 0};
constexpr unsigned deepest = 40, longest_table = 4096;

Grid either(const Grid& a, const Grid& b) {
  return a && b ? Grid({std::min(a->step, b->step), std::max(a->largest, b->largest)}) : std::nullopt;
}

Grid rounded(const FloatGrid& exact) { return FloatGrid{exact.step, exact.largest * (1 + 0x1p-22)}; }

/// Of a float, or of a vector or an array that holds nothing else.
Grid grid_of_constant(const Constant& constant) {
  Type* type = constant.getType();
  if (type->isArrayTy() || type->isVectorTy()) {
    Grid grid = only_zero;
    for (unsigned i = 0; grid && constant.getAggregateElement(i); ++i)
      grid = i < longest_table ? either(grid, grid_of_constant(*constant.getAggregateElement(i))) : std::nullopt;
    return constant.getAggregateElement(0U) ? grid : std::nullopt;
  }
  if (!type->isFloatTy()) return {};
  if (isa<PoisonValue>(constant) || constant.isZeroValue()) return only_zero;
  const auto* number = dyn_cast<ConstantFP>(&constant);
  if (!number || !number->getValue().isFinite()) return {};
  const double size = std::abs(number->getValue().convertToDouble());
  const int last_place = std::ilogb(size) - 23;
  return FloatGrid{last_place + countr_zero(static_cast<uint32_t>(std::ldexp(size, -last_place))), size};
}

Grid grid_of_table(LoadInst& load) {
  const auto* table = dyn_cast<GlobalVariable>(getUnderlyingObject(load.getPointerOperand()));
  if (!table || !table->isConstant() || !table->hasInitializer() || load.getAlign() < 4 ||
      table->getAlign().valueOrOne() < 4)
    return {};
  return grid_of_constant(*table->getInitializer());
}

}  // namespace

bool FloatGrid::fits(int bits) const { return largest <= std::ldexp(1.0, step + bits); }
bool FloatGrid::is_normal() const { return step >= -126 && largest <= 0x1p127; }

// The bounds are themselves rounded, so they are given a little room.
FloatGrid operator+(const FloatGrid& a, const FloatGrid& b) {
  return {std::min(a.step, b.step), (a.largest + b.largest) * (1 + 0x1p-50)};
}
FloatGrid operator*(const FloatGrid& a, const FloatGrid& b) {
  return {std::min(a.step + b.step, only_zero.step), a.largest * b.largest * (1 + 0x1p-50)};
}

Grid FloatGrids::find(Value* value, unsigned depth) {
  if (!value->getType()->getScalarType()->isFloatTy() || depth > deepest) return {};
  // One that is being worked out has none, which ends a cycle.
  if (const auto [known, is_new] = known_.try_emplace(value); !is_new) return known->second;
  const Grid grid = isa<Constant>(value)      ? grid_of_constant(*cast<Constant>(value))
                    : isa<Instruction>(value) ? derive(*cast<Instruction>(value), depth + 1)
                                              : std::nullopt;
  return known_[value] = grid && grid->is_normal() ? grid : std::nullopt;
}

Grid FloatGrids::derive(Instruction& step, unsigned depth) {
  if (isa<SIToFPInst, UIToFPInst>(step)) {
    Value* whole = step.getOperand(0);
    const unsigned bits = isa<SIToFPInst>(step) ? ComputeMaxSignificantBits(whole, layout_) - 1
                                                : computeKnownBits(whole, layout_).countMaxActiveBits();
    return FloatGrid{0, std::ldexp(1.0, static_cast<int>(bits))};
  }
  if (auto* load = dyn_cast<LoadInst>(&step)) return grid_of_table(*load);
  SmallVector<FloatGrid, 3> parts;
  for (Value* operand : step.operands()) {
    if (!operand->getType()->isFPOrFPVectorTy()) continue;
    const Grid part = find(operand, depth);
    if (!part) return {};
    parts.push_back(*part);
  }
  const Intrinsic::ID id = isa<IntrinsicInst>(step) ? cast<IntrinsicInst>(step).getIntrinsicID() : 0;
  if (id == Intrinsic::fma) return rounded(parts[0] * parts[1] + parts[2]);
  if (step.getOpcode() == Instruction::FMul) return rounded(parts[0] * parts[1]);
  if (step.getOpcode() == Instruction::FAdd || step.getOpcode() == Instruction::FSub)
    return rounded(parts[0] + parts[1]);
  const bool only_chooses =
      isa<PHINode, SelectInst, ExtractElementInst, InsertElementInst, ShuffleVectorInst, UnaryOperator>(step) ||
      id == Intrinsic::minnum || id == Intrinsic::maxnum || id == Intrinsic::fabs;
  return only_chooses ? std::accumulate(parts.begin(), parts.end(), Grid(only_zero), either) : std::nullopt;
}

}  // namespace cruller::jit

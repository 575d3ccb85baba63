#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include <cmath>

#include "jit/gen/expander.h"

namespace cruller::jit {
namespace {

using namespace llvm;

class FloatExpander : Expander {
 public:
  using Expander::Expander;

  Value* run() {
    if (isa<SIToFPInst, UIToFPInst>(instruction_) && width(operand(0)) > 32) return wide_to_float();
    if (isa<FPToSIInst, FPToUIInst>(instruction_) && width(&instruction_) > 32) return float_to_wide();
    const auto* call = dyn_cast<IntrinsicInst>(&instruction_);
    switch (call ? call->getIntrinsicID() : Intrinsic::not_intrinsic) {
      case Intrinsic::fptosi_sat: return saturated_conversion(true);
      case Intrinsic::fptoui_sat: return saturated_conversion(false);
      case Intrinsic::is_fpclass: return is_in_class(cast<ConstantInt>(operand(1))->getZExtValue());
      default: return nullptr;
    }
  }

 private:
  Value* scaled(Value* real, double factor) { return b_.CreateFMul(real, ConstantFP::get(real->getType(), factor)); }

  /// The classes of one sign are ranges of the bits, in the order of their flags.
  Value* is_in_class(unsigned classes) {
    const fltSemantics& format = operand(0)->getType()->getFltSemantics();
    const unsigned size = width(operand(0));
    const uint64_t sign_bit = 1ULL << (size - 1);
    const uint64_t normal = APFloat::getSmallestNormalized(format).bitcastToAPInt().getZExtValue();
    const uint64_t infinity = sign_bit - normal;
    const std::pair<uint64_t, uint64_t> magnitudes[] = {
        {0, 0}, {1, normal - 1}, {normal, infinity - 1}, {infinity, infinity}};
    Value* bits = b_.CreateBitCast(operand(0), b_.getIntNTy(size));
    Value* magnitude = b_.CreateAnd(bits, sign_bit - 1);
    Value* result = b_.getFalse();
    const auto include = [&](Value* value, uint64_t first, uint64_t last) {
      result = b_.CreateOr(b_.CreateICmpULE(b_.CreateSub(value, like(bits, first)), like(bits, last - first)), result);
    };
    if (classes & fcSNan) include(magnitude, infinity + 1, infinity + normal / 2 - 1);
    if (classes & fcQNan) include(magnitude, infinity + normal / 2, sign_bit - 1);
    for (unsigned i = 0; i < 4; ++i) {
      const bool positive = classes & fcPosZero << i;
      const bool negative = classes & fcNegZero >> i;
      const uint64_t sign = positive ? 0 : sign_bit;
      if (positive || negative)
        include(positive && negative ? magnitude : bits, magnitudes[i].first | sign, magnitudes[i].second | sign);
    }
    return result;
  }

  /// The top 32 bits are converted, with the lowest set if any below them is, so that they round as the whole would.
  Value* wide_to_float() {
    Type* type = instruction_.getType();
    if (computeKnownBits(operand(0), layout_).countMaxActiveBits() <= 32) return b_.CreateUIToFP(low(operand(0)), type);
    const bool is_signed = isa<SIToFPInst>(instruction_);
    Value* x = b_.CreateIntCast(operand(0), b_.getInt64Ty(), is_signed);
    if (type->isDoubleTy()) {  // Both terms are exact, so only their sum rounds.
      Value* upper = is_signed ? b_.CreateSIToFP(high(x), type) : b_.CreateUIToFP(high(x), type);
      return b_.CreateFAdd(scaled(upper, 0x1p32), b_.CreateUIToFP(low(x), type));
    }
    Value* negative = is_signed ? b_.CreateIsNeg(x) : b_.getFalse();
    x = negated_if(negative, x);
    Value* zeros = b_.CreateBinaryIntrinsic(Intrinsic::ctlz, high(x), b_.getFalse());
    x = b_.CreateShl(x, b_.CreateZExt(zeros, x->getType()));
    Value* top = b_.CreateOr(high(x), b_.CreateBinaryIntrinsic(Intrinsic::umin, low(x), b_.getInt32(1)));
    Value* scale = b_.CreateBitCast(b_.CreateShl(b_.CreateSub(b_.getInt32(127 + 32), zeros), 23), b_.getFloatTy());
    Value* result = b_.CreateFMul(b_.CreateUIToFP(top, b_.getFloatTy()), scale);
    return b_.CreateSelect(negative, b_.CreateFNeg(result), result);
  }

  Value* float_to_wide() {
    Value* x = operand(0);
    Value* magnitude = b_.CreateUnaryIntrinsic(Intrinsic::fabs, x);
    Value* upper = b_.CreateFPToUI(scaled(magnitude, 0x1p-32), b_.getInt32Ty());
    Value* rest = b_.CreateFAdd(scaled(b_.CreateUIToFP(upper, x->getType()), -0x1p32), magnitude);
    Value* result = join(b_.CreateFPToUI(rest, b_.getInt32Ty()), upper);
    return b_.CreateTrunc(negated_if(b_.CreateFCmpOLT(x, ConstantFP::get(x->getType(), 0)), result),
                          instruction_.getType());
  }

  /// The EU saturates only from a float to at most a dword.
  Value* saturated_conversion(bool is_signed) {
    Value* x = operand(0);
    const unsigned bits = width(&instruction_);
    if (x->getType()->isFloatTy() && (bits == 8 || bits == 16 || bits == 32)) return nullptr;
    Type* type = instruction_.getType();
    const double limit = std::ldexp(1.0, static_cast<int>(bits - is_signed));
    const APInt highest = is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits);
    Value* result = is_signed ? b_.CreateFPToSI(x, type) : b_.CreateFPToUI(x, type);
    result = b_.CreateSelect(b_.CreateFCmpOGE(x, ConstantFP::get(x->getType(), limit)), b_.getInt(highest), result);
    result = b_.CreateSelect(b_.CreateFCmpOLE(x, ConstantFP::get(x->getType(), is_signed ? -limit : 0)),
                             b_.getInt(~highest), result);
    return b_.CreateSelect(b_.CreateFCmpUNO(x, x), like(result, 0), result);
  }
};

}  // namespace

Value* expand_float_operation(Instruction& instruction) { return FloatExpander(instruction).run(); }

}  // namespace cruller::jit

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/DivisionByConstantInfo.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

#include "jit/gen/lowering.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// Each member returns what replaces the instruction, or null if selection can take it as it is. What it builds may
/// need expanding in its turn.
class Expander {
 public:
  explicit Expander(Instruction& instruction)
      : b_(&instruction), instruction_(instruction), layout_(instruction.getDataLayout()) {}

  Value* run() {
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction_)) return intrinsic(*call);
    if (instruction_.isIntDivRem()) return division();
    if (isa<SIToFPInst, UIToFPInst>(instruction_) && width(operand(0)) > 32) return wide_to_float();
    if (isa<FPToSIInst, FPToUIInst>(instruction_) && width(&instruction_) > 32) return float_to_wide();
    if (isa<BitCastInst>(instruction_)) return cast_of_bits();
    if (isa<ZExtInst>(instruction_)) return absolute_difference();
    return nullptr;
  }

 private:
  static unsigned width(const Value* value) { return value->getType()->getScalarSizeInBits(); }
  Value* operand(unsigned i) const { return instruction_.getOperand(i); }
  Value* like(Value* value, uint64_t number) const { return ConstantInt::get(value->getType(), number); }
  Value* real(float number) { return ConstantFP::get(b_.getFloatTy(), number); }
  Value* low(Value* value) { return b_.CreateTrunc(value, b_.getInt32Ty()); }
  Value* high(Value* value) { return low(b_.CreateLShr(value, 32)); }
  Value* negated_if(Value* condition, Value* value) { return b_.CreateSelect(condition, b_.CreateNeg(value), value); }
  Value* join(Value* low_half, Value* high_half) {
    return b_.CreateOr(b_.CreateZExt(low_half, b_.getInt64Ty()),
                       b_.CreateShl(b_.CreateZExt(high_half, b_.getInt64Ty()), 32));
  }

  Value* intrinsic(IntrinsicInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    if (auto* checked = dyn_cast<WithOverflowInst>(&call)) {
      const auto [result, overflows] = with_overflow(*checked);
      return b_.CreateInsertValue(b_.CreateInsertValue(PoisonValue::get(call.getType()), result, 0), overflows, 1);
    }
    if (auto* saturating = dyn_cast<SaturatingInst>(&call)) return saturated(*saturating);
    if (auto* extreme = dyn_cast<MinMaxIntrinsic>(&call); extreme && (width(&call) > 32 || width(&call) == 1)) {
      return b_.CreateSelect(b_.CreateICmp(extreme->getPredicate(), operand(0), operand(1)), operand(0), operand(1));
    }
    switch (id) {
      case Intrinsic::expect:
      case Intrinsic::expect_with_probability: return operand(0);
      case Intrinsic::fshl:
      case Intrinsic::fshr: {
        Value* count = b_.CreateURem(operand(2), like(&call, width(&call)));
        Value* rest = b_.CreateSub(like(&call, width(&call) - 1), count);
        if (auto* known = dyn_cast<ConstantInt>(count); known && !known->isZero()) {
          const uint64_t up = id == Intrinsic::fshl ? known->getZExtValue() : width(&call) - known->getZExtValue();
          return b_.CreateOr(b_.CreateShl(operand(0), up), b_.CreateLShr(operand(1), width(&call) - up));
        }
        if (id == Intrinsic::fshl)
          return b_.CreateOr(b_.CreateShl(operand(0), count), b_.CreateLShr(b_.CreateLShr(operand(1), 1), rest));
        return b_.CreateOr(b_.CreateShl(b_.CreateShl(operand(0), 1), rest), b_.CreateLShr(operand(1), count));
      }
      case Intrinsic::is_fpclass: return is_in_class(cast<ConstantInt>(operand(1))->getZExtValue());
      default: return call.getType()->isIntegerTy() && width(&call) > 32 ? wide_intrinsic(id) : nullptr;
    }
  }

  Value* wide_intrinsic(Intrinsic::ID id) {
    Value* x = operand(0);
    if (id == Intrinsic::abs) return negated_if(b_.CreateIsNeg(x), x);
    if (!x->getType()->isIntegerTy(64)) return nullptr;
    const auto count_from = [&](Value* near, Value* far) {
      Value* all = b_.CreateAdd(b_.CreateBinaryIntrinsic(id, far, b_.getFalse()), b_.getInt32(32));
      return b_.CreateZExt(
          b_.CreateSelect(b_.CreateIsNull(near), all, b_.CreateBinaryIntrinsic(id, near, b_.getFalse())), x->getType());
    };
    switch (id) {
      case Intrinsic::ctlz:
      case Intrinsic::cttz: {
        const std::array halves = {low(x), high(x)};
        return count_from(halves[id == Intrinsic::ctlz], halves[id == Intrinsic::cttz]);
      }
      case Intrinsic::ctpop:
        return b_.CreateZExt(b_.CreateAdd(b_.CreateUnaryIntrinsic(id, low(x)), b_.CreateUnaryIntrinsic(id, high(x))),
                             x->getType());
      case Intrinsic::bswap:
      case Intrinsic::bitreverse:
        return join(b_.CreateUnaryIntrinsic(id, high(x)), b_.CreateUnaryIntrinsic(id, low(x)));
      default: return nullptr;
    }
  }

  std::pair<Value*, Value*> with_overflow(BinaryOpIntrinsic& call) {
    Value* x = operand(0);
    Value* y = operand(1);
    Value* result = b_.CreateBinOp(call.getBinaryOp(), x, y);
    if (call.getBinaryOp() == Instruction::Mul) {
      if (width(x) <= 32) {
        const auto wide = [&](Value* value) { return b_.CreateIntCast(value, b_.getInt64Ty(), call.isSigned()); };
        return {result, b_.CreateICmpNE(b_.CreateMul(wide(x), wide(y)), wide(result))};
      }
      Value* divisor = b_.CreateSelect(b_.CreateIsNull(x), like(x, 1), x);
      Value* quotient = call.isSigned() ? b_.CreateSDiv(result, divisor) : b_.CreateUDiv(result, divisor);
      return {result, b_.CreateAnd(b_.CreateIsNotNull(x), b_.CreateICmpNE(quotient, y))};
    }
    const bool adds = call.getBinaryOp() == Instruction::Add;
    if (!call.isSigned()) return {result, adds ? b_.CreateICmpULT(result, x) : b_.CreateICmpULT(x, y)};
    return {result, b_.CreateIsNeg(b_.CreateAnd(b_.CreateXor(result, x), b_.CreateXor(adds ? result : x, y)))};
  }

  Value* saturated(SaturatingInst& call) {
    const bool adds = call.getBinaryOp() == Instruction::Add;
    const unsigned bits = width(&call);
    if (!adds && !call.isSigned())
      return b_.CreateSub(b_.CreateBinaryIntrinsic(Intrinsic::umax, operand(0), operand(1)), operand(1));
    if (bits == 8 || bits == 16 || (bits == 32 && adds)) return nullptr;  // The EU's negation of INT_MIN wraps.
    const auto [result, overflows] = with_overflow(call);
    Value* limit = call.isSigned() ? b_.CreateXor(b_.CreateAShr(operand(0), bits - 1), APInt::getSignedMaxValue(bits))
                                   : Constant::getAllOnesValue(call.getType());
    return b_.CreateSelect(overflows, limit, result);
  }

  /// The classes of one sign are ranges of the bits, in the order of their flags.
  Value* is_in_class(unsigned classes) {
    if (!operand(0)->getType()->isFloatTy()) return nullptr;
    constexpr std::pair<uint32_t, uint32_t> magnitudes[] = {
        {0, 0}, {1, 0x7fffff}, {0x800000, 0x7f7fffff}, {0x7f800000, 0x7f800000}};
    Value* bits = b_.CreateBitCast(operand(0), b_.getInt32Ty());
    Value* magnitude = b_.CreateAnd(bits, 0x7fffffff);
    Value* result = b_.getFalse();
    const auto include = [&](Value* value, uint32_t first, uint32_t last) {
      result =
          b_.CreateOr(b_.CreateICmpULE(b_.CreateSub(value, b_.getInt32(first)), b_.getInt32(last - first)), result);
    };
    if (classes & fcSNan) include(magnitude, 0x7f800001, 0x7fbfffff);
    if (classes & fcQNan) include(magnitude, 0x7fc00000, 0x7fffffff);
    for (unsigned i = 0; i < 4; ++i) {
      const bool positive = classes & fcPosZero << i;
      const bool negative = classes & fcNegZero >> i;
      const uint32_t sign = positive ? 0 : 0x80000000;
      if (positive || negative)
        include(positive && negative ? magnitude : bits, magnitudes[i].first | sign, magnitudes[i].second | sign);
    }
    return result;
  }

  Value* division() {
    const auto opcode = static_cast<Instruction::BinaryOps>(instruction_.getOpcode());
    const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
    const unsigned bits = width(&instruction_);
    const auto fits_dword = [&](Value* value) {
      return is_signed ? ComputeMaxSignificantBits(value, layout_) < 32
                       : computeKnownBits(value, layout_).countMaxActiveBits() <= 32;
    };
    const auto in_type = [&](Type* type) {
      Value* result = b_.CreateBinOp(opcode, b_.CreateIntCast(operand(0), type, is_signed),
                                     b_.CreateIntCast(operand(1), type, is_signed));
      return b_.CreateIntCast(result, instruction_.getType(), is_signed);
    };
    if (bits < 32 || (bits > 32 && fits_dword(operand(0)) && fits_dword(operand(1)))) return in_type(b_.getInt32Ty());
    if (bits > 32 && bits < 64) return in_type(b_.getInt64Ty());
    const auto* divisor = dyn_cast<ConstantInt>(operand(1));
    if (!divisor || divisor->isZero()) return nullptr;
    if (opcode == Instruction::URem && divisor->getValue().isPowerOf2())
      return b_.CreateAnd(operand(0), divisor->getValue() - 1);
    Value* quotient = is_signed ? signed_quotient(operand(0), divisor->getValue())
                                : unsigned_quotient(operand(0), divisor->getValue());
    if (!quotient || opcode == Instruction::SDiv || opcode == Instruction::UDiv) return quotient;
    return b_.CreateSub(operand(0), b_.CreateMul(quotient, operand(1)));
  }

  Value* product_high(Value* x, const APInt& factor, bool is_signed) {
    return call_primitive(b_, "multiply_high", {x, b_.getInt(factor), b_.getInt32(is_signed)});
  }

  Value* unsigned_quotient(Value* x, const APInt& divisor) {
    if (divisor.isPowerOf2()) return b_.CreateLShr(x, divisor.logBase2());
    if (width(x) != 32) return nullptr;
    const unsigned bits = computeKnownBits(x, layout_).countMaxActiveBits();
    const unsigned shift = bits + divisor.ceilLogBase2();
    if (divisor.getActiveBits() > bits) return like(x, 0);
    if (bits <= 15) return b_.CreateLShr(b_.CreateMul(x, like(x, (1ULL << shift) / divisor.getZExtValue() + 1)), shift);
    const auto magic = UnsignedDivisionByConstantInfo::get(divisor, 32 - bits);
    Value* quotient = product_high(b_.CreateLShr(x, magic.PreShift), magic.Magic, false);
    if (magic.IsAdd) quotient = b_.CreateAdd(b_.CreateLShr(b_.CreateSub(x, quotient), 1), quotient);
    return b_.CreateLShr(quotient, magic.PostShift);
  }

  Value* signed_quotient(Value* x, const APInt& divisor) {
    const unsigned bits = width(x);
    if (divisor.abs().isPowerOf2()) {
      const unsigned shift = divisor.abs().logBase2();
      Value* quotient =
          shift == 0
              ? x
              : b_.CreateAShr(b_.CreateAdd(x, b_.CreateLShr(shift == 1 ? x : b_.CreateAShr(x, bits - 1), bits - shift)),
                              shift);
      return divisor.isNegative() ? b_.CreateNeg(quotient) : quotient;
    }
    if (bits != 32) return nullptr;
    const auto magic = SignedDivisionByConstantInfo::get(divisor);
    Value* quotient = product_high(x, magic.Magic, true);
    if (divisor.isNegative() != magic.Magic.isNegative())
      quotient = divisor.isNegative() ? b_.CreateSub(quotient, x) : b_.CreateAdd(quotient, x);
    quotient = b_.CreateAShr(quotient, magic.ShiftAmount);
    return b_.CreateAdd(quotient, b_.CreateLShr(quotient, 31));
  }

  /// The top 32 bits are converted, with the lowest set if any below them is, so that they round as the whole would.
  Value* wide_to_float() {
    if (!instruction_.getType()->isFloatTy()) return nullptr;
    if (computeKnownBits(operand(0), layout_).countMaxActiveBits() <= 32)
      return b_.CreateUIToFP(low(operand(0)), b_.getFloatTy());
    const bool is_signed = isa<SIToFPInst>(instruction_);
    Value* x = b_.CreateIntCast(operand(0), b_.getInt64Ty(), is_signed);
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
    if (!operand(0)->getType()->isFloatTy()) return nullptr;
    Value* magnitude = b_.CreateUnaryIntrinsic(Intrinsic::fabs, operand(0));
    Value* upper = b_.CreateUnaryIntrinsic(Intrinsic::trunc, b_.CreateFMul(magnitude, real(0x1p-32F)));
    Value* lower = b_.CreateFAdd(b_.CreateFMul(upper, real(-0x1p32F)), magnitude);
    Value* result = join(b_.CreateFPToUI(lower, b_.getInt32Ty()), b_.CreateFPToUI(upper, b_.getInt32Ty()));
    return b_.CreateTrunc(negated_if(b_.CreateFCmpOLT(operand(0), real(0)), result), instruction_.getType());
  }

  /// Of narrow integers, it is a subtraction, and then a source modifier.
  Value* absolute_difference() {
    using namespace PatternMatch;
    Value* x = nullptr;
    Value* y = nullptr;
    if (width(operand(0)) > 16 ||
        !match(operand(0), m_Sub(m_UMax(m_Value(x), m_Value(y)), m_c_UMin(m_Deferred(x), m_Deferred(y)))))
      return nullptr;
    Value* difference = b_.CreateSub(b_.CreateZExt(x, b_.getInt32Ty()), b_.CreateZExt(y, b_.getInt32Ty()));
    return b_.CreateZExtOrTrunc(b_.CreateBinaryIntrinsic(Intrinsic::abs, difference, b_.getFalse()),
                                instruction_.getType());
  }

  /// To or from a vector whose elements are not whole bytes.
  Value* cast_of_bits() {
    const auto is_odd = [](Type* type) { return type->isVectorTy() && type->getScalarSizeInBits() % 8 != 0; };
    auto* from = dyn_cast<FixedVectorType>(operand(0)->getType());
    auto* to = dyn_cast<FixedVectorType>(instruction_.getType());
    if (!(from && is_odd(from)) && !(to && is_odd(to))) return nullptr;
    Type* whole = b_.getIntNTy(layout_.getTypeSizeInBits(instruction_.getType()));
    Value* bits = from && is_odd(from) ? ConstantInt::get(whole, 0) : b_.CreateBitCast(operand(0), whole);
    for (unsigned i = 0; from && is_odd(from) && i < from->getNumElements(); ++i) {
      bits = b_.CreateOr(
          b_.CreateShl(b_.CreateZExt(b_.CreateExtractElement(operand(0), i), whole), i * width(operand(0))), bits);
    }
    if (!to || !is_odd(to)) return b_.CreateBitCast(bits, instruction_.getType());
    Value* result = PoisonValue::get(to);
    for (unsigned i = 0; i < to->getNumElements(); ++i) {
      result = b_.CreateInsertElement(result,
                                      b_.CreateTrunc(b_.CreateLShr(bits, i * width(result)), to->getElementType()), i);
    }
    return result;
  }

  IRBuilder<> b_;
  Instruction& instruction_;
  const DataLayout& layout_;
};

bool is_only_a_hint(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->use_empty() &&
         (call->isAssumeLikeIntrinsic() ||
          is_contained({Intrinsic::trap, Intrinsic::prefetch}, call->getIntrinsicID()));
}

/// Returns the divisions that only a loop can do.
std::vector<BinaryOperator*> expand_in_place(Function& kernel) {
  std::vector<BinaryOperator*> long_divisions;
  for (BasicBlock& block : kernel) {
    for (Instruction* next = &block.front(); next;) {
      Instruction& instruction = *next;
      Instruction* previous = instruction.getPrevNode();
      if (is_only_a_hint(instruction)) {
        instruction.eraseFromParent();
      } else if (Value* replacement = Expander(instruction).run()) {
        replace_instruction(instruction, replacement);
      } else {
        if (instruction.isIntDivRem() && instruction.getType()->getScalarSizeInBits() > 32)
          long_divisions.push_back(cast<BinaryOperator>(&instruction));
        previous = &instruction;
      }
      next = previous ? previous->getNextNode() : &block.front();
    }
  }
  return long_divisions;
}

}  // namespace

void expand_operations(Function& kernel) {
  const std::vector<BinaryOperator*> long_divisions = expand_in_place(kernel);
  for (BinaryOperator* division : long_divisions) {
    const bool is_remainder = division->getOpcode() == Instruction::SRem || division->getOpcode() == Instruction::URem;
    is_remainder ? expandRemainder(division) : expandDivision(division);
  }
  if (!long_divisions.empty()) expand_in_place(kernel);
}

}  // namespace cruller::jit

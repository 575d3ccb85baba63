#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/DivisionByConstantInfo.h>
#include <llvm/Support/KnownBits.h>

#include "jit/gen/expander.h"
#include "jit/gen/lowering.h"

namespace cruller::jit {
namespace {

using namespace llvm;

class IntegerExpander : Expander {
 public:
  using Expander::Expander;

  Value* run() {
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction_)) return intrinsic(*call);
    if (instruction_.isIntDivRem()) return division();
    if (isa<BitCastInst>(instruction_)) return cast_of_bits();
    if (isa<ZExtInst>(instruction_)) return absolute_difference();
    return nullptr;
  }

 private:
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
      default: return call.getType()->isIntegerTy() && width(&call) > 32 ? wide_intrinsic(id) : nullptr;
    }
  }

  Value* wide_intrinsic(Intrinsic::ID id) {
    Value* x = operand(0);
    if (id == Intrinsic::abs) return negated_if(b_.CreateIsNeg(x), x);
    const unsigned half = width(x) / 2;
    if (!isPowerOf2_32(width(x))) return nullptr;
    const auto low = [&](Value* value) { return b_.CreateTrunc(value, b_.getIntNTy(half)); };
    const auto high = [&](Value* value) { return low(b_.CreateLShr(value, half)); };
    const auto count_from = [&](Value* near, Value* far) {
      Value* all = b_.CreateAdd(b_.CreateBinaryIntrinsic(id, far, b_.getFalse()), like(far, half));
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
        return b_.CreateOr(b_.CreateZExt(b_.CreateUnaryIntrinsic(id, high(x)), x->getType()),
                           b_.CreateShl(b_.CreateZExt(b_.CreateUnaryIntrinsic(id, low(x)), x->getType()), half));
      default: return nullptr;
    }
  }

  std::pair<Value*, Value*> with_overflow(BinaryOpIntrinsic& call) {
    Value* x = operand(0);
    Value* y = operand(1);
    Value* result = b_.CreateBinOp(call.getBinaryOp(), x, y);
    if (call.getBinaryOp() == Instruction::Mul) {
      const auto wide = [&](Value* value) {
        return b_.CreateIntCast(value, b_.getIntNTy(2 * width(x)), call.isSigned());
      };
      return {result, b_.CreateICmpNE(b_.CreateMul(wide(x), wide(y)), wide(result))};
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
    return call_primitive(b_, gen::Primitive::multiply_high, {x, b_.getInt(factor), b_.getInt32(is_signed)});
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
};

}  // namespace

Value* expand_integer_operation(Instruction& instruction) { return IntegerExpander(instruction).run(); }

}  // namespace cruller::jit

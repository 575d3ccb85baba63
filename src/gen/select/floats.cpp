// Single precision.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

#include <cmath>

#include "gen/select/selector.h"

namespace cruller::gen {
namespace {

constexpr uint32_t sign_bit = 0x80000000;

Operand negated(Operand value) {
  value.is_immediate() ? value.value ^= sign_bit : value.negate ^= true;
  return value;
}

Operand magnitude(Operand value) {
  value.negate = false;
  value.is_immediate() ? value.value &= ~sign_bit : value.absolute = true;
  return value;
}

/// Whether `value` may be a denormal even where arithmetic flushes them.
bool may_be_unflushed(const llvm::Value* value) {
  namespace id = llvm::Intrinsic;
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(value)) return constant->getValue().isDenormal();
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(value))
    return call->getIntrinsicID() != id::fma && call->getIntrinsicID() != id::fmuladd;
  return !llvm::isa<llvm::BinaryOperator, llvm::SIToFPInst, llvm::UIToFPInst>(value);
}

/// Whether a comparison that flushes denormals may take `a` and `b` as equal when they are not.
bool may_tie_falsely(const llvm::Value* a, const llvm::Value* b) {
  const auto is_normal_constant = [](const llvm::Value* value) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(value);
    return constant && constant->getValue().isNormal();
  };
  return !is_normal_constant(a) && !is_normal_constant(b) && (may_be_unflushed(a) || may_be_unflushed(b));
}

}  // namespace

Operand Selector::real(const Value* value) {
  const Operand operand = one(value);
  return (size_of(operand.type) < 4 ? builder_.dword(operand) : operand).as(Type::f);
}

Operand Selector::with_sign_of(const Operand& value, const Operand& other) {
  const Operand sign = builder_.logic(Opcode::and_, other, immediate(sign_bit));
  return builder_.logic(Opcode::or_, builder_.logic(Opcode::and_, value, immediate(~sign_bit)), sign);
}

Operands Selector::select_float(const llvm::Instruction& instruction) {
  using I = llvm::Instruction;
  if (llvm::isa<llvm::CastInst>(instruction)) return {select_float_cast(instruction)};
  if (!instruction.getType()->isFloatTy()) unsupported(instruction);
  switch (instruction.getOpcode()) {
    case I::FNeg: return {negated(real(instruction.getOperand(0)))};
    case I::FAdd:
    case I::FSub: return {select_float_sum(instruction)};
    case I::FMul:
      return {builder_.compute(Opcode::mul, Type::f, real(instruction.getOperand(0)), real(instruction.getOperand(1)))};
    case I::FDiv: return {select_division(instruction)};
    default: unsupported(instruction);
  }
}

Operand Selector::select_float_sum(const llvm::Instruction& sum) {
  const bool subtracts = sum.getOpcode() == llvm::Instruction::FSub;
  const std::array terms = {real(sum.getOperand(0)),
                            subtracts ? negated(real(sum.getOperand(1))) : real(sum.getOperand(1))};
  for (unsigned i = 0; i < 2 && sum.hasAllowContract(); ++i) {
    const auto* product = llvm::dyn_cast<llvm::Instruction>(sum.getOperand(i));
    if (!product || product->getOpcode() != llvm::Instruction::FMul || !product->hasOneUse() ||
        !product->hasAllowContract() || product->getParent() != block_)
      continue;
    const Operand factor = real(product->getOperand(0));
    return builder_.multiply_add(subtracts && i == 1 ? negated(factor) : factor, real(product->getOperand(1)),
                                 terms[1 - i]);
  }
  return builder_.compute(Opcode::add, Type::f, terms[0], terms[1]);
}

/// The hardware multiplies by the reciprocal, which is within OpenCL's 2.5 ulp unless that leaves the normal range.
Operand Selector::select_division(const llvm::Instruction& division) {
  Operand a = real(division.getOperand(0));
  Operand b = real(division.getOperand(1));
  const bool is_loose = division.hasAllowReciprocal() || division.hasApproxFunc();
  const auto constant = std::bit_cast<float>(b.value);
  const bool is_modest = is_loose || llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(division.getOperand(1)) ||
                         (b.is_immediate() && std::isnormal(constant) && std::abs(constant) <= 0x1p126F);
  const bool is_reciprocal = a.is(float_immediate(1).value);
  if (!is_modest && !is_reciprocal) {
    const auto scale_if = [&](Condition condition, float limit, float factor, const Operand& otherwise) {
      return builder_.select({{{condition, magnitude(b), float_immediate(limit)}}}, float_immediate(factor), otherwise)
          .as(Type::f);
    };
    Operand scale = scale_if(Condition::g, 0x1p126F, 0.25F, float_immediate(1));
    if (keeps_float_denormals()) scale = scale_if(Condition::l, 0x1p-126F, 0x1p32F, scale);
    a = builder_.compute(Opcode::mul, Type::f, a, scale);
    b = builder_.compute(Opcode::mul, Type::f, b, scale);
  }
  const bool must_be_exact = !is_loose && llvm::cast<llvm::FPMathOperator>(division).getFPAccuracy() < 2.5F;
  if (!must_be_exact && !is_reciprocal && !b.is_scalar()) return builder_.math(Math::fdiv, a, b);
  const Operand inverse = b.is_immediate() ? float_immediate(1 / constant) : builder_.math(Math::inv, b);
  const Operand quotient = is_reciprocal ? inverse : builder_.compute(Opcode::mul, Type::f, a, inverse);
  if (!must_be_exact) return quotient;
  // One correction by the residual. That is a NaN where the quotient is infinite, and loses the sign of a zero.
  const Operand residual = builder_.multiply_add(negated(quotient), b, a);
  const Operand corrected = builder_.multiply_add(residual, inverse, quotient);
  return builder_.select(
      {{{Condition::g, magnitude(residual), float_immediate(0)}, {Condition::z, corrected, corrected}}}, corrected,
      quotient);
}

Operand Selector::select_float_cast(const llvm::Instruction& cast) {
  using I = llvm::Instruction;
  const Value* source = cast.getOperand(0);
  if (part_count(source->getType()) != 1 || part_count(cast.getType()) != 1) unsupported(cast);
  if (source->getType()->isHalfTy() || cast.getType()->isHalfTy()) unsupported(cast);
  const bool is_signed = cast.getOpcode() == I::SIToFP || cast.getOpcode() == I::FPToSI;
  if (cast.getType()->isFloatTy()) return builder_.compute(Opcode::mov, Type::f, integer(source, is_signed));
  // Out of range is undefined, but programs expect a narrow result to wrap as it does elsewhere.
  const unsigned bits = cast.getType()->getIntegerBitWidth();
  const Operand result = builder_.compute(Opcode::mov, integer_type(4, is_signed || bits < 32), real(source));
  return bits == 1 ? builder_.extend(result, 1, true) : result;
}

std::optional<Operand> Selector::select_float_intrinsic(const llvm::IntrinsicInst& call) {
  namespace id = llvm::Intrinsic;
  using namespace llvm::PatternMatch;
  if (call.arg_size() == 0 || !call.getArgOperand(0)->getType()->isFloatTy()) return {};
  const auto argument = [&](unsigned i) { return real(call.getArgOperand(i)); };
  const auto unary = [&](Opcode opcode) {
    return builder_.compute(opcode, Type::f, builder_.in_register(argument(0)));
  };
  const auto saturated = [&](Type type, const Operand& value) {
    const Operand result = builder_.compute(Opcode::mov, type, builder_.in_register(value));
    builder_.last().saturate = true;
    return result;
  };
  const auto flushed = [&](const Operand& value) {
    return builder_.compute(Opcode::mul, Type::f, value, float_immediate(1));
  };
  // sel compares flushed values, but copies the one that it picks as it is.
  const auto extreme = [&](Condition condition) {
    const Operand result = builder_.extreme(condition, argument(0), argument(1));
    return !keeps_float_denormals() && may_tie_falsely(call.getArgOperand(0), call.getArgOperand(1)) ? flushed(result)
                                                                                                     : result;
  };
  const Value* unclamped = nullptr;
  switch (call.getIntrinsicID()) {
    case id::fabs: return magnitude(argument(0));
    case id::floor: return unary(Opcode::rndd);
    case id::ceil: return unary(Opcode::rndu);
    case id::trunc: return unary(Opcode::rndz);
    case id::rint:
    case id::nearbyint:
    case id::roundeven: return unary(Opcode::rnde);
    case id::sqrt: return builder_.math(Math::sqrt, argument(0));
    case id::canonicalize: return flushed(argument(0));
    case id::maxnum: return extreme(Condition::ge);
    case id::minnum:
      if (match(&call, m_FMin(m_FMax(m_Value(unclamped), m_PosZeroFP()), m_FPOne())))
        return saturated(Type::f, real(unclamped));
      return extreme(Condition::l);
    case id::fma:
    case id::fmuladd: return builder_.multiply_add(argument(0), argument(1), argument(2));
    case id::copysign: return with_sign_of(one(call.getArgOperand(0)), one(call.getArgOperand(1)));
    case id::fptosi_sat:
    case id::fptoui_sat:
      return saturated(integer_type(call.getType()->getIntegerBitWidth() / 8, call.getIntrinsicID() == id::fptosi_sat),
                       argument(0));
    default: unsupported(call);
  }
}

}  // namespace cruller::gen

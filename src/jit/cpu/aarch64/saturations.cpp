#include "jit/cpu/aarch64/saturations.h"

#include <llvm/ADT/APSInt.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/cpu/aarch64/registers.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace neon {
namespace {

using namespace llvm;
using namespace llvm::PatternMatch;

struct Clamp {
  Value* value = nullptr;
  int64_t lowest = 0, highest = 0;
  bool is_signed = true;
};

/// `value > bound ? value : bound` or the like, which gives the bound for a NaN. That must be an `int`.
bool match_float_limit(Value* limited, CmpInst::Predicate keeps, Value*& value, int64_t& bound) {
  const APFloat* constant = nullptr;
  Value* limit = nullptr;
  FCmpInst::Predicate predicate{};
  const auto* call = dyn_cast<IntrinsicInst>(limited);
  if (call && call->getIntrinsicID() == (keeps == CmpInst::FCMP_OGT ? Intrinsic::maxnum : Intrinsic::minnum)) {
    value = call->getArgOperand(0);
    limit = call->getArgOperand(1);
  } else if (!match(limited, m_Select(m_FCmp(predicate, m_Value(value), m_Value(limit)), m_Deferred(value),
                                      m_Deferred(limit))) ||
             predicate != keeps) {
    return false;
  }
  APSInt whole(32, false);
  bool is_exact = false;
  if (match(limit, m_APFloat(constant))) constant->convertToInteger(whole, APFloat::rmTowardZero, &is_exact);
  bound = whole.getSExtValue();
  return is_exact;
}

/// Only if it makes 0 of a NaN, as the conversions do.
std::optional<Clamp> match_float_clamp(Value* clamped) {
  Clamp clamp;
  Value* raised = nullptr;
  if (!match_float_limit(clamped, CmpInst::FCMP_OLT, raised, clamp.highest) ||
      !match_float_limit(raised, CmpInst::FCMP_OGT, clamp.value, clamp.lowest) || clamp.lowest > 0 || clamp.highest < 0)
    return std::nullopt;
  clamp.is_signed = clamp.lowest < 0;
  if (!clamp.is_signed) return clamp;
  FCmpInst::Predicate predicate{};
  Value* guarded = clamp.value;
  if (!match(guarded, m_Select(m_FCmp(predicate, m_Value(clamp.value), m_AnyZeroFP()), m_Deferred(clamp.value),
                               m_AnyZeroFP())) ||
      predicate != CmpInst::FCMP_ORD)
    return std::nullopt;
  return clamp;
}

/// The floats of which `words` are the nearest integers, as Isa::round_to_int makes them.
Value* rounded_floats(Value* words) {
  Value* floats = nullptr;
  unsigned first = 0;
  for (Value* part : registers_behind(words)) {
    Value* operand = nullptr;
    if (!match(part, m_Intrinsic<Intrinsic::aarch64_neon_fcvtns>(m_Value(operand)))) return nullptr;
    const unsigned count = element_count(part->getType());
    const Run origin = origin_of({operand, 0}, count);
    if (origin.first != first || (floats && origin.vector != floats)) return nullptr;
    floats = origin.vector;
    first += count;
  }
  return floats && element_count(floats->getType()) == first ? floats : nullptr;
}

/// Clamps after a conversion and not before it: there one limit may be the conversion's own, and both the narrowing's.
Value* convert_and_clamp(IRBuilder<>& builder, Instruction& words) {
  Type* type = words.getType();
  if (!type->isIntOrIntVectorTy(32) || element_count(type) % 4 != 0) return nullptr;
  const bool truncates = isa<FPToSIInst>(words);
  Value* floats = truncates ? words.getOperand(0) : rounded_floats(&words);
  const auto clamp =
      floats && floats->getType()->getScalarType()->isFloatTy() ? match_float_clamp(floats) : std::nullopt;
  if (!clamp) return nullptr;
  constexpr Intrinsic::ID conversions[2][2] = {{Intrinsic::aarch64_neon_fcvtnu, Intrinsic::aarch64_neon_fcvtns},
                                               {Intrinsic::aarch64_neon_fcvtzu, Intrinsic::aarch64_neon_fcvtzs}};
  SmallVector<Value*> parts;
  for (unsigned first = 0; first < element_count(type); first += 4) {
    Value* part = slice(builder, {clamp->value, first}, 4);
    parts.push_back(builder.CreateIntrinsic(conversions[truncates][clamp->is_signed],
                                            {part->getType()->getWithNewType(builder.getInt32Ty()), part->getType()},
                                            part));
  }
  const auto limit = [&](Intrinsic::ID id, Value* value, int64_t bound) {
    return builder.CreateBinaryIntrinsic(id, value, ConstantInt::getSigned(type, bound));
  };
  Value* converted = join(builder, parts);
  if (!clamp->is_signed) return limit(Intrinsic::umin, converted, clamp->highest);
  return limit(Intrinsic::smin, limit(Intrinsic::smax, converted, clamp->lowest), clamp->highest);
}

std::optional<Clamp> match_integer_clamp(Value* clamped) {
  Value* value = nullptr;
  const APInt *lowest = nullptr, *highest = nullptr;
  const auto raised = m_SMax(m_Value(value), m_APInt(lowest));
  if (match(clamped, m_SMin(raised, m_APInt(highest))) ||
      match(clamped, m_SMax(m_SMin(m_Value(value), m_APInt(highest)), m_APInt(lowest))) ||
      (match(clamped, m_UMin(raised, m_APInt(highest))) && lowest->isZero()))
    return Clamp{value, lowest->getSExtValue(), highest->getSExtValue(), true};
  if (match(clamped, m_UMin(m_Value(value), m_APInt(highest)))) return Clamp{value, 0, highest->getSExtValue(), false};
  return std::nullopt;
}

/// For a sum or a difference of two narrow values, which is clamped to their own range.
Value* add_with_saturation(IRBuilder<>& builder, const Clamp& clamp, Type* narrow) {
  auto* sum = dyn_cast<BinaryOperator>(clamp.value);
  const bool is_signed = clamp.lowest < 0, adds = sum && sum->getOpcode() == Instruction::Add;
  if (!sum || !(adds || (sum->getOpcode() == Instruction::Sub && clamp.is_signed))) return nullptr;
  SmallVector<Value*, 2> operands;
  for (Value* operand : sum->operands()) {
    auto* widening = dyn_cast<CastInst>(operand);
    if (!widening || widening->getOpcode() != (is_signed ? Instruction::SExt : Instruction::ZExt) ||
        widening->getSrcTy() != narrow)
      return nullptr;
    operands.push_back(widening->getOperand(0));
  }
  constexpr Intrinsic::ID forms[2][2] = {{Intrinsic::usub_sat, Intrinsic::uadd_sat},
                                         {Intrinsic::ssub_sat, Intrinsic::sadd_sat}};
  return builder.CreateIntrinsic(forms[is_signed][adds], narrow, operands);
}

/// For a truncation of what was clamped to just the narrow type's range.
Value* narrow_with_saturation(IRBuilder<>& builder, Instruction& truncation) {
  const unsigned bits = truncation.getType()->getScalarSizeInBits();
  if (!isa<TruncInst>(truncation) || !elements_in_register(truncation.getType())) return nullptr;
  Value* wide = truncation.getOperand(0);
  const bool is_frozen = match(wide, m_Freeze(m_Value(wide)));
  const std::optional<Clamp> clamp = elements_in_register(wide->getType()) ? match_integer_clamp(wide) : std::nullopt;
  if (!clamp) return nullptr;
  const bool stays_signed = clamp->lowest == minIntN(bits) && clamp->highest == maxIntN(bits);
  if (!stays_signed && (clamp->lowest != 0 || uint64_t(clamp->highest) != maxUIntN(bits))) return nullptr;

  Value* value = add_with_saturation(builder, *clamp, truncation.getType());
  if (!value) value = clamp->value;
  for (bool is_signed = clamp->is_signed; value->getType() != truncation.getType(); is_signed = stays_signed) {
    const Intrinsic::ID narrow = !is_signed     ? Intrinsic::aarch64_neon_uqxtn
                                 : stays_signed ? Intrinsic::aarch64_neon_sqxtn
                                                : Intrinsic::aarch64_neon_sqxtun;
    const unsigned from = value->getType()->getScalarSizeInBits(), count = register_bits / from;
    SmallVector<Value*> parts;
    for (unsigned first = 0; first < element_count(value->getType()); first += count) {
      parts.push_back(builder.CreateIntrinsic(narrow, FixedVectorType::get(builder.getIntNTy(from / 2), count),
                                              slice(builder, {value, first}, count)));
    }
    value = join(builder, parts);
  }
  return is_frozen ? builder.CreateFreeze(value) : value;
}

}  // namespace
}  // namespace neon

void use_saturating_instructions(llvm::Function& function) {
  neon::rewrite_each(function, neon::convert_and_clamp);
  neon::rewrite_each(function, neon::narrow_with_saturation);
}

}  // namespace cruller::jit

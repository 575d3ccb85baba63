// Integers of up to 32 bits.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "gen/select/selector.h"

namespace cruller::gen {
namespace {

unsigned bits_of(const llvm::Value* value) {
  return value->getType()->isPointerTy() ? 32 : value->getType()->getIntegerBitWidth();
}

}  // namespace

Operands Selector::extended(const Value* value, bool is_signed) {
  Operands result = parts(value);
  const unsigned bits = bits_of(value);
  if (bits > 32 && llvm::computeKnownBits(value, layout_).countMaxActiveBits() <= 32)
    std::fill(result.begin() + 1, result.end(), immediate(0));
  if (bits != 1 || !is_signed) result.back() = builder_.extend(result.back(), (bits - 1) % 32 + 1, is_signed);
  for (Operand& part : result) part = builder_.with_sign(part, is_signed && &part == &result.back());
  return result;
}

Operand Selector::slot(const Value* value) {
  const Operand operand = one(value);
  const unsigned bits = value->getType()->getScalarSizeInBits();
  const bool holds_all = bits >= 8 && bits <= 8 * size_of(operand.type) && size_of(operand.type) < 4;
  return holds_all && operand.offset % 4 == 0 && operand.stride != 2 ? operand.as(Type::ud) : operand;
}

/// The low dword, as a word where it fits one, since the multiplier takes a dword by a word.
Operand Selector::factor(const Value* value) {
  const Operand operand = one(value);
  if (operand.is_immediate() || size_of(operand.type) < 4) return operand;
  if (bits_of(value) <= 16 || llvm::computeKnownBits(value, layout_).countMaxActiveBits() <= 16)
    return builder_.part(operand, 0, 2);
  return llvm::ComputeMaxSignificantBits(value, layout_) <= 16 ? builder_.part(operand, 0, 2, true) : operand;
}

/// The low bytes of a right shift by whole bytes, which a region reads in place.
std::optional<Operand> Selector::byte_field(const Value* shifted, unsigned size, bool is_signed) {
  using namespace llvm::PatternMatch;
  const Value* source = nullptr;
  uint64_t count = 0;
  if (!match(shifted, m_Shr(m_Value(source), m_ConstantInt(count))) || count % (8 * size) != 0 ||
      count + 8 * size > bits_of(source))
    return {};
  return builder_.part(parts(source)[count / 32], count % 32 / 8, size, is_signed);
}

Operands Selector::select_integer(const llvm::BinaryOperator& operation) {
  using I = llvm::Instruction;
  using namespace llvm::PatternMatch;
  const Value* a = operation.getOperand(0);
  const Value* b = operation.getOperand(1);
  const unsigned bits = bits_of(a);
  if (bits > 32) return select_wide(operation);
  const auto count = [&] {  // The shifter itself ignores all but five bits.
    const Value* unmasked = nullptr;
    return bits == 32 && match(b, m_And(m_Value(unmasked), m_SpecificInt(31))) ? one(unmasked) : integer(b, false);
  };
  const auto divide = [&](Math function, bool is_signed) {
    const Type type = integer_type(4, is_signed);
    const Operand dividend = builder_.dword(integer(a, is_signed)).as(type);
    return builder_.math(function, dividend, builder_.dword(integer(b, is_signed)).as(type));
  };
  switch (bits == 1 && (operation.getOpcode() == I::Add || operation.getOpcode() == I::Sub) ? I::Xor
                                                                                            : operation.getOpcode()) {
    case I::Add: return {builder_.add(one(a), one(b))};
    case I::Sub: return {builder_.subtract(one(a), one(b))};
    case I::Mul: return {builder_.multiply(factor(a), factor(b))};
    case I::And:
      if (const Operand mask = one(b); mask.is(0xff) || mask.is(0xffff)) {
        if (const auto field = byte_field(a, mask.is(0xff) ? 1 : 2, false)) return {*field};
      }
      return {builder_.logic(Opcode::and_, one(a), one(b))};
    case I::Or: return {builder_.logic(Opcode::or_, one(a), one(b))};
    case I::Xor: return {builder_.logic(Opcode::xor_, one(a), one(b))};
    case I::Shl: return {builder_.shift(Opcode::shl, one(a), count())};
    case I::LShr: return {builder_.shift(Opcode::shr, integer(a, false), count())};
    case I::AShr: return {builder_.shift(Opcode::asr, integer(a, true), count())};
    case I::UDiv: return {divide(Math::iqot, false)};
    case I::SDiv: return {divide(Math::iqot, true)};
    case I::URem: return {divide(Math::irem, false)};
    case I::SRem: return {divide(Math::irem, true)};
    default: unsupported(operation);
  }
}

Operands Selector::select_integer_cast(const llvm::Instruction& cast) {
  const Value* source = cast.getOperand(0);
  const unsigned bits = bits_of(&cast);
  const unsigned count = part_count(cast.getType());
  if (bits > bits_of(source)) {
    const bool is_signed = cast.getOpcode() == llvm::Instruction::SExt;
    Operands result = extended(source, is_signed);
    if (result.size() < count)
      result.resize(count, is_signed ? builder_.shift(Opcode::asr, result.back(), immediate(31)) : immediate(0));
    return result;
  }
  if (bits == 1) return {builder_.extend(one(source), 1, true)};
  if (const auto field = bits == 8 || bits == 16 ? byte_field(source, bits / 8, false) : std::nullopt) return {*field};
  Operands result = parts(source);
  result.resize(count);
  return result;
}

Operand Selector::swap_bytes(const Operand& value, unsigned size) {
  Operands bytes;
  const Operand whole = size_of(value.type) < size ? builder_.dword(value) : value;
  for (unsigned i = size; i-- > 0;) bytes.push_back(builder_.part(whole, i, 1));
  return pack(bytes, 1);
}

/// jit/gen/expand_integers.cpp has left only the forms that are here.
Operands Selector::select_integer_intrinsic(const llvm::IntrinsicInst& call) {
  namespace id = llvm::Intrinsic;
  if (!call.getType()->isIntegerTy()) unsupported(call);
  const Value* a = call.getArgOperand(0);
  const unsigned bits = bits_of(&call);
  const auto extreme = [&](Condition condition, bool is_signed) {
    const Operand first = integer(a, is_signed);
    const Operand second = integer(call.getArgOperand(1), is_signed);
    const auto is_word = [&](const Operand& value) {
      return size_of(value.type) < 4 && gen::is_signed(value.type) == is_signed;
    };
    const bool feeds_phi =
        llvm::any_of(call.users(), [](const llvm::User* user) { return llvm::isa<llvm::PHINode>(user); });
    if (builder_.lanes() == 32 && bits <= 16 && !feeds_phi && !first.is_scalar() && is_word(first) &&
        (is_word(second) || second.is_immediate())) {
      return builder_.extreme_of_words(condition, first, second);
    }
    return builder_.extreme(condition, first, second);
  };
  const auto saturating = [&](bool is_signed, bool subtracts) {
    Operand second = builder_.in_register(integer(call.getArgOperand(1), is_signed));
    second.negate = subtracts;
    // Dword sources let a narrow destination have a dword's stride.
    const Operand result =
        builder_.compute(Opcode::add, integer_type(bits / 8, is_signed), builder_.dword(integer(a, is_signed)), second);
    builder_.last().saturate = true;
    return result;
  };
  const auto of_dword = [&](Opcode opcode) {
    return builder_.compute(opcode, Type::ud, builder_.in_register(builder_.dword(integer(a, false)).as(Type::ud)));
  };
  switch (call.getIntrinsicID()) {
    case id::smin: return {extreme(Condition::l, true)};
    case id::smax: return {extreme(Condition::ge, true)};
    case id::umin: return {extreme(Condition::l, false)};
    case id::umax: return {extreme(Condition::ge, false)};
    case id::sadd_sat: return {saturating(true, false)};
    case id::uadd_sat: return {saturating(false, false)};
    case id::ssub_sat: return {saturating(true, true)};
    case id::abs: {
      Operand value = builder_.in_register(integer(a, true));
      value.absolute = true;
      const bool only_added =
          llvm::all_of(call.users(), [](const llvm::User* user) { return llvm::isa<llvm::AddOperator>(user); });
      return {only_added && value.type == Type::d ? value : builder_.compute(Opcode::mov, Type::d, value)};
    }
    case id::ctpop: return {of_dword(Opcode::cbit)};
    case id::ctlz: return {builder_.add(of_dword(Opcode::lzd), immediate(bits - 32))};
    case id::cttz: return {builder_.extreme(Condition::l, of_dword(Opcode::fbl), immediate(bits))};
    case id::bitreverse: return {builder_.shift(Opcode::shr, of_dword(Opcode::bfrev), immediate(32 - bits))};
    case id::bswap: return {swap_bytes(one(a), bits / 8)};
    default: unsupported(call);
  }
}

}  // namespace cruller::gen

// Double precision. Like a 64-bit integer, a double is two dwords, which each operation gathers into qwords.
// jit/gen/double_routines.cpp has left only the operations that the EU has.
#include "gen/select/selector.h"

namespace cruller::gen {
namespace {

constexpr uint32_t high_sign_bit = 0x80000000;

}  // namespace

Operand Selector::gathered(const Value* value) {
  if (const auto known = doubles_.find(value); known != doubles_.end()) return known->second;
  const Operands halves = parts(value);
  const Operand whole = builder_.new_value(!halves[0].is_scalar() || !halves[1].is_scalar(), Type::df);
  builder_.copy(whole, halves[0]);
  builder_.copy(whole.plus(4), halves[1]);
  return doubles_[value] = whole;
}

Operands Selector::scattered(const Value& value, const Operand& whole) {
  doubles_[&value] = whole;
  return {builder_.compute(Opcode::mov, Type::ud, whole.as(Type::ud)),
          builder_.compute(Opcode::mov, Type::ud, whole.as(Type::ud).plus(4))};
}

/// Align16 cannot repeat a double, so each source is a vector. A scalar is computed four times over.
Operand Selector::double_multiply_add(const llvm::IntrinsicInst& call) {
  std::array sources = {gathered(call.getArgOperand(2)), gathered(call.getArgOperand(0)),
                        gathered(call.getArgOperand(1))};
  const bool scalar = llvm::all_of(sources, [](const Operand& source) { return source.is_scalar(); });
  const auto new_vector = [&] {
    return scalar ? builder_.new_block(1).as(Type::df).strided(8) : builder_.new_value(true, Type::df);
  };
  const auto write = [&](Opcode opcode, const Operand& to, const std::array<Operand, 3>& from) {
    builder_.append({.opcode = opcode,
                     .lanes = static_cast<uint8_t>(scalar ? 4 : builder_.lanes()),
                     .no_mask = scalar,
                     .destination = to,
                     .sources = from});
    return to;
  };
  for (Operand& source : sources) {
    if (source.is_scalar()) source = write(Opcode::mov, new_vector(), {source});
  }
  return write(Opcode::mad, new_vector(), sources).strided(scalar ? 0 : 8);
}

/// On an Atom, the narrower side of a conversion must lie in qwords too.
Operands Selector::select_double_cast(const llvm::Instruction& cast) {
  const Value* source = cast.getOperand(0);
  const bool widens = cast.getType()->isDoubleTy();
  const llvm::Type* other = widens ? source->getType() : cast.getType();
  if (!other->isFloatTy() && !(other->isIntegerTy() && other->getIntegerBitWidth() <= 32)) unsupported(cast);
  const bool is_signed = llvm::isa<llvm::SIToFPInst, llvm::FPToSIInst>(cast) || other->getScalarSizeInBits() < 32;
  const Type type = other->isFloatTy() ? Type::f : integer_type(4, is_signed);
  if (widens) {
    const Operand narrow = other->isFloatTy() ? real(source) : integer(source, llvm::isa<llvm::SIToFPInst>(cast));
    const Operand spread = builder_.new_value(!narrow.is_scalar(), Type::df).as(type);
    builder_.copy(spread, narrow);
    return scattered(cast, builder_.compute(Opcode::mov, Type::df, spread));
  }
  const Operand whole = gathered(source);
  const Operand spread = builder_.new_value(!whole.is_scalar(), Type::df).as(type);
  builder_.write(Opcode::mov, spread, whole);
  const Operand result = builder_.compute(Opcode::mov, Type::ud, spread.as(Type::ud)).as(type);
  return {other->isIntegerTy(1) ? builder_.extend(result, 1, true) : result};
}

/// The dwords keep every bit. A later operation takes a source modifier instead, and then they are dead.
Operands Selector::select_double_sign(const llvm::Instruction& instruction, bool negates) {
  Operand whole = gathered(instruction.getOperand(0));
  whole.absolute |= !negates;
  whole.negate = negates && !whole.negate;
  doubles_[&instruction] = whole;
  const Operands halves = parts(instruction.getOperand(0));
  return {halves[0], builder_.logic(negates ? Opcode::xor_ : Opcode::and_, halves[1],
                                    immediate(negates ? high_sign_bit : ~high_sign_bit))};
}

Operands Selector::select_double(const llvm::Instruction& instruction) {
  using I = llvm::Instruction;
  namespace id = llvm::Intrinsic;
  if (llvm::isa<llvm::CastInst>(instruction)) return select_double_cast(instruction);
  const auto binary = [&](Opcode opcode, Condition condition = Condition::none) {
    const Operand a = gathered(instruction.getOperand(0));
    Operand b = gathered(instruction.getOperand(1));
    b.negate ^= instruction.getOpcode() == I::FSub;
    const Operand result = builder_.compute(opcode, Type::df, a, b);
    builder_.last().condition = condition;
    return scattered(instruction, result);
  };
  switch (instruction.getOpcode()) {
    case I::FNeg: return select_double_sign(instruction, true);
    case I::FAdd:
    case I::FSub: return binary(Opcode::add);
    case I::FMul: return binary(Opcode::mul);
  }
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  switch (call ? call->getIntrinsicID() : id::not_intrinsic) {
    case id::fabs: return select_double_sign(instruction, false);
    case id::minnum: return binary(Opcode::sel, Condition::l);
    case id::maxnum: return binary(Opcode::sel, Condition::ge);
    case id::fma:
    case id::fmuladd: return scattered(instruction, double_multiply_add(*call));
    case id::canonicalize: return parts(instruction.getOperand(0));
    case id::copysign: {
      const Operands magnitude = parts(instruction.getOperand(0));
      return {magnitude[0], with_sign_of(magnitude[1], parts(instruction.getOperand(1))[1])};
    }
    default: unsupported(instruction);
  }
}

}  // namespace cruller::gen

#include "gen/ir/builder.h"

#include <algorithm>

namespace cruller::gen {
namespace {

/// Constants that no instruction can hold come with the thread's payload, up to this many.
constexpr unsigned max_literals = 48;

/// Makes it a word immediate if it fits one.
void shorten(Operand& value) {
  if (!value.is_immediate() || value.value + 0x8000 > 0x17fff) return;
  value.type = value.value <= 0xffff ? Type::uw : Type::w;
}

}  // namespace

Builder::Builder(Program& program) : program_(program) {
  for (uint32_t i = 0; i < program.registers.size(); ++i) {
    if (program.registers[i].origin != Register::Origin::thread_header) continue;
    given_[{Register::Origin::thread_header, 0}] = {.file = File::virtual_, .value = i};
  }
}

Operand Builder::new_register(const Register& shape, unsigned stride) {
  program_.registers.push_back(shape);
  unwritten_.resize(program_.registers.size());
  unwritten_.back() = true;
  return {.file = File::virtual_,
          .stride = static_cast<uint8_t>(stride),
          .value = static_cast<uint32_t>(program_.registers.size() - 1)};
}

Operand Builder::new_value(bool varying, Type type) {
  const unsigned size = std::max(size_of(type), 4U);
  return new_register({.group_size = static_cast<uint16_t>(varying ? size * lanes() : size), .varying = varying},
                      varying ? size : 0)
      .as(type);
}

Operand Builder::given(Register::Origin origin, uint32_t index) {
  Operand& operand = given_[{origin, index}];
  if (operand.is_register()) return operand;
  const bool is_id = origin == Register::Origin::local_id;
  const unsigned size = is_id                                       ? std::max(2 * lanes(), register_size)
                        : origin == Register::Origin::thread_header ? register_size
                                                                    : 4;
  const Register shape{.group_size = static_cast<uint16_t>(size),
                       .varying = is_id,
                       .spillable = false,
                       .origin = origin,
                       .index = index};
  return operand = new_register(shape, is_id ? 2 : 0).as(is_id ? Type::uw : Type::ud);
}

Instruction& Builder::append(const Instruction& instruction) {
  Instruction& added = instructions_->emplace_back(instruction);
  const Operand& to = added.destination;
  if (to.is_register() && to.value < unwritten_.size() && unwritten_[to.value]) {
    unwritten_[to.value] = false;
    added.defines = true;
  }
  return added;
}

Instruction& Builder::write(Opcode opcode, const Operand& destination, const Operand& a, const Operand& b,
                            const Operand& c) {
  const bool scalar = destination.is_scalar();
  return append({.opcode = opcode,
                 .lanes = static_cast<uint8_t>(scalar ? 1 : lanes()),
                 .no_mask = scalar,
                 .destination = destination,
                 .sources = {a, b, c}});
}

Instruction& Builder::write_unmasked(unsigned count, Opcode opcode, const Operand& destination, const Operand& a,
                                     const Operand& b) {
  return append({.opcode = opcode,
                 .lanes = static_cast<uint8_t>(count),
                 .no_mask = true,
                 .destination = destination.strided(count == 1 ? 0 : size_of(destination.type)),
                 .sources = {a, b}});
}

Operand Builder::compute(Opcode opcode, Type type, Operand a, Operand b) {
  if (a.is_immediate() && b.file != File::null) {
    if (facts_of(opcode).commutes && !b.is_immediate()) std::swap(a, b);
    a = in_register(a);
  }
  // Two narrow sources are computed as words, which have no room for both signs.
  if (is_narrow(a) && is_narrow(b) && is_signed(a.type) != is_signed(b.type)) a = dword(a);
  const Operand result = new_value(!a.is_scalar() || !b.is_scalar(), type);
  write(opcode, result, a, b);
  return result;
}

void Builder::copy(const Operand& destination, const Operand& from) {
  const bool raw = !is_narrow(from) && !from.has_modifier();
  write(Opcode::mov,
        destination.as(raw                   ? Type::ud
                       : is_float(from.type) ? Type::f
                                             : Type::d),
        raw ? from.as(Type::ud) : from);
}

Operand Builder::dword(const Operand& value) {
  if (value.is_immediate() || (!is_narrow(value) && !value.has_modifier())) return value;
  if (value.type != Type::f) return compute(Opcode::mov, integer_type(4, is_signed(value.type) || value.negate), value);
  // A float's modifiers would flush a denormal, and these keep every bit.
  Operand bits = value.as(Type::ud);
  bits.negate = bits.absolute = false;
  const Opcode opcode = !value.negate ? Opcode::and_ : value.absolute ? Opcode::or_ : Opcode::xor_;
  return compute(opcode, Type::ud, bits, immediate(value.negate ? 0x80000000 : 0x7fffffff)).as(Type::f);
}

Operand Builder::in_register(const Operand& value) {
  if (!value.is_immediate()) return value;
  const Type type = is_narrow(value) ? Type::d : value.type;
  const bool known = given_.contains({Register::Origin::literal, value.value});
  if (!known && literal_count_ == max_literals) return compute(Opcode::mov, Type::ud, value.as(Type::ud)).as(type);
  literal_count_ += !known;
  return given(Register::Origin::literal, value.value).as(type);
}

Operand Builder::vector(const Operand& value) {
  if (value.stride == 4 && value.offset == 0 && !is_narrow(value) && !value.has_modifier() &&
      program_.registers[value.value].size() == 4 * lanes()) {
    return value;
  }
  const Operand result = new_value(true, is_narrow(value) ? Type::d : value.type);
  copy(result, value);
  return result;
}

Operand Builder::with_sign(const Operand& value, bool wants_sign) {
  if (is_narrow(value) && !value.has_modifier() && (wants_sign || !is_signed(value.type))) return value;
  return dword(value).as(integer_type(4, wants_sign));
}

Operand Builder::part(const Operand& value, unsigned byte, unsigned size, bool wants_sign) {
  if (size == 4) return with_sign(value, wants_sign);
  if (value.is_immediate()) {
    const uint32_t top = value.value << (32 - 8 * (byte + size));
    const unsigned spare = 32 - 8 * size;
    return wants_sign ? immediate(static_cast<int32_t>(top) >> spare, Type::d) : immediate(top >> spare);
  }
  if (byte == 0 && size > size_of(value.type) && (wants_sign || !is_signed(value.type))) return value;
  const bool within = byte + size <= size_of(value.type) && !value.has_modifier();
  return (within ? value : dword(value)).plus(byte).as(integer_type(size, wants_sign));
}

Operand Builder::extend(const Operand& value, unsigned bits, bool wants_sign) {
  if (bits == 8 || bits == 16 || bits == 32) return part(value, 0, bits / 8, wants_sign);
  if (!wants_sign) return logic(Opcode::and_, value, immediate((1U << bits) - 1));
  return shift(Opcode::asr, shift(Opcode::shl, value, immediate(32 - bits)), immediate(32 - bits));
}

Operand Builder::add(const Operand& a, const Operand& b) {
  if (a.is_immediate() && b.is_immediate()) return immediate(a.value + b.value);
  // A signed dword keeps its `abs`.
  const auto term = [&](const Operand& value) { return value.type == Type::d ? value : with_sign(value, true); };
  if (a.is(0) || b.is(0)) return with_sign(a.is(0) ? b : a, true);
  return compute(Opcode::add, Type::d, term(a), term(b));
}

Operand Builder::subtract(const Operand& a, const Operand& b) {
  if (b.is_immediate()) return add(a, immediate(-b.value));
  Operand negated = with_sign(b, true);
  negated.negate = true;
  return compute(Opcode::add, Type::d, with_sign(a, true), negated);
}

Operand Builder::multiply(Operand a, Operand b) {
  if (a.is_immediate()) std::swap(a, b);
  if (a.is_immediate()) return immediate(a.value * b.value);
  if (b.is(0)) return b;
  if (b.is_immediate() && std::has_single_bit(b.value))
    return shift(Opcode::shl, a, immediate(std::countr_zero(b.value)));
  a = with_sign(a, true);
  b = with_sign(b, true);
  shorten(b);
  if (is_narrow(a) && !is_narrow(b)) return compute(Opcode::mul, Type::d, in_register(b), a);
  if (is_narrow(b) || (a.is_scalar() && b.is_scalar() && generation().has_scalar_multiply)) {
    return compute(Opcode::mul, Type::d, a, b);
  }
  if (b.is_scalar() && !b.is_immediate()) std::swap(a, b);
  const auto half = [&](unsigned byte) {
    Operand word = part(b, byte, 2);
    shorten(word);
    return compute(Opcode::mul, Type::d, a, word);
  };
  const Operand high = half(2);
  const Operand low = half(0);
  write(Opcode::add, low.as(Type::uw).plus(2), low.as(Type::uw).plus(2), high.as(Type::uw));
  return low;
}

Operand Builder::multiply_high(const Operand& a, const Operand& b, bool wants_sign) {
  if (a.is(0) || b.is(0) || (is_narrow(a) && is_narrow(b) && !wants_sign && !is_signed(a.type) && !is_signed(b.type)))
    return immediate(0);
  const Type type = integer_type(4, wants_sign);
  const Operand result = compute(Opcode::mul_high, type, dword(a).as(type), dword(b).as(type));
  if (generation().has_second_accumulator || result.is_scalar()) return result;
  // Lanes 8 to 15 would use acc1, which has no integers. With no mask, every eighth can pass for the first.
  last().no_mask = true;
  return result;
}

Operand Builder::logic(Opcode opcode, Operand a, Operand b) {
  if (a.is_immediate()) std::swap(a, b);
  if (a.is_immediate()) {
    return immediate(opcode == Opcode::and_  ? a.value & b.value
                     : opcode == Opcode::or_ ? a.value | b.value
                                             : a.value ^ b.value);
  }
  if (b.is(0)) return opcode == Opcode::and_ ? b : a;
  if (b.is(~0U) && opcode != Opcode::xor_) return opcode == Opcode::and_ ? a : b;
  if (opcode == Opcode::and_ && (b.is(0xff) || b.is(0xffff))) return part(a, 0, b.is(0xff) ? 1 : 2);
  return compute(opcode, Type::d, with_sign(a, true), with_sign(b, true));
}

Operand Builder::shift(Opcode opcode, const Operand& value, const Operand& count) {
  const bool keeps_sign = opcode == Opcode::asr;
  if (value.is(0)) return value;
  if (!count.is_immediate()) {
    return compute(opcode, integer_type(4, keeps_sign),
                   dword(with_sign(value, keeps_sign)).as(integer_type(4, keeps_sign)), with_sign(count, true));
  }
  const unsigned by = count.value % 32;
  if (by == 0) return value;
  if (value.is_immediate()) {
    return immediate(opcode == Opcode::shl ? value.value << by
                     : keeps_sign          ? static_cast<int32_t>(value.value) >> by
                                           : value.value >> by);
  }
  if (opcode != Opcode::shl && is_narrow(value) && !is_signed(value.type) && by >= 8 * size_of(value.type))
    return immediate(0);
  if (opcode != Opcode::shl && !is_narrow(value) && (by == 16 || by == 24))
    return part(value, by / 8, 4 - by / 8, keeps_sign);
  const bool as_signed = opcode != Opcode::shr;
  return compute(opcode, integer_type(4, as_signed), with_sign(value, as_signed),
                 immediate(by, integer_type(4, as_signed)));
}

Operand Builder::extreme(Condition condition, Operand a, Operand b) {
  if (a.is_immediate()) std::swap(a, b);
  const Operand result = compute(Opcode::sel, is_float(a.type) ? a.type : Type::d, a, b);
  last().condition = condition;
  return result;
}

Operand Builder::extreme_of_words(Condition condition, const Operand& a, Operand b) {
  const Type type = integer_type(2, is_signed(a.type));
  if (b.is_immediate()) b.type = type;
  const Operand result = new_register({.group_size = static_cast<uint16_t>(2 * lanes()), .varying = true}, 2).as(type);
  write(Opcode::sel, result, a, b).condition = condition;
  return result;
}

Operand Builder::math(Math function, const Operand& a, const Operand& b) {
  const bool keeps_immediate = generation().has_math_immediates && is_float(a.type);
  const auto source = [&](const Operand& value) {
    return in_register(value.has_modifier() && !generation().has_math_modifiers ? dword(value) : value);
  };
  const Operand first = source(a);
  const Operand result = compute(Opcode::math, a.type, first, keeps_immediate ? b : source(b));
  last().function = function;
  return result;
}

Operand Builder::multiply_add(const Operand& a, const Operand& b, const Operand& c) {
  const std::array sources = {in_register(c), in_register(a), in_register(b)};
  // Align16 has no scalar destination, so a scalar is computed four times over.
  const bool scalar = std::ranges::all_of(sources, &Operand::is_scalar);
  const Operand result = scalar ? new_register({.group_size = 16}, 4).as(Type::f) : new_value(true, Type::f);
  write(Opcode::mad, result, sources[0], sources[1], sources[2]);
  if (!scalar) return result;
  last().lanes = 4;
  last().no_mask = true;
  return result.strided(0);
}

}  // namespace cruller::gen

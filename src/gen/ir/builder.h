#pragma once

#include <bit>
#include <map>
#include <span>

#include "gen/ir/ir.h"

namespace cruller::gen {

/// One `cmp`. In a Test, it narrows or widens the result of those before it.
struct Comparison {
  Condition condition;
  Operand a;
  Operand b;
  bool widens = false;
};

/// A condition that a run of predicated `cmp` leaves in a flag.
struct Test {
  std::vector<Comparison> comparisons;
  bool inverted = false;

  bool is_scalar() const;
};

constexpr bool is_narrow(const Operand& value) { return size_of(value.type) < 4; }
constexpr Operand float_immediate(float value) { return immediate(std::bit_cast<uint32_t>(value), Type::f); }

/// Appends instructions that the hardware can take, apart from their width, and folds what is constant.
///
/// An integer operand of a type narrower than a dword stands for its extension to 32 bits, which costs nothing.
class Builder {
 public:
  explicit Builder(Program& program);

  Program& program() const { return program_; }
  const Generation& generation() const { return *program_.generation; }
  unsigned lanes() const { return program_.lanes; }
  void move_to(std::vector<Instruction>& instructions) { instructions_ = &instructions; }

  Operand new_register(const Register& shape, unsigned stride);
  Operand new_value(bool varying, Type type = Type::ud);
  /// Whole registers, the same for all lanes.
  Operand new_block(unsigned registers) {
    return new_register({.group_size = static_cast<uint16_t>(registers * register_size)}, 0);
  }
  /// What the thread starts with.
  Operand given(Register::Origin origin, uint32_t index = 0);

  /// Appends exactly this, but for noting whether it is the first write of its destination.
  Instruction& append(const Instruction& instruction);
  /// For all lanes, or for one if the destination is a scalar.
  Instruction& write(Opcode opcode, const Operand& destination, const Operand& a = {}, const Operand& b = {},
                     const Operand& c = {});
  /// For `count` lanes, whatever the execution mask.
  Instruction& write_unmasked(unsigned count, Opcode opcode, const Operand& destination, const Operand& a,
                              const Operand& b = {});
  Instruction& last() { return instructions_->back(); }
  /// Into a new value.
  Operand compute(Opcode opcode, Type type, Operand a, Operand b = {});
  void copy(const Operand& destination, const Operand& from);

  /// A dword with no modifier, or an immediate.
  Operand dword(const Operand& value);
  Operand in_register(const Operand& value);
  /// A whole register of its own, with a dword for each lane.
  Operand vector(const Operand& value);
  Operand with_sign(const Operand& value, bool is_signed);
  /// `size` bytes from `byte` on, extended.
  Operand part(const Operand& value, unsigned byte, unsigned size, bool is_signed = false);
  /// The low `bits` bits, extended.
  Operand extend(const Operand& value, unsigned bits, bool is_signed);

  Operand add(const Operand& a, const Operand& b);
  Operand subtract(const Operand& a, const Operand& b);
  Operand multiply(Operand a, Operand b);
  Operand multiply_high(const Operand& a, const Operand& b, bool is_signed);
  Operand logic(Opcode opcode, Operand a, Operand b);
  Operand shift(Opcode opcode, const Operand& value, const Operand& count);
  /// The minimum for Condition::l, and the maximum for Condition::ge.
  Operand extreme(Condition condition, Operand a, Operand b);
  /// The same for narrow integers of one sign, into packed words, of which one instruction takes 32.
  Operand extreme_of_words(Condition condition, const Operand& a, Operand b);
  Operand math(Math function, const Operand& a, const Operand& b = {});
  /// a * b + c
  Operand multiply_add(const Operand& a, const Operand& b, const Operand& c);

  /// Sets a flag, for all lanes or as a scalar, and makes `user` depend on it.
  void predicate(Instruction& user, const Test& test, bool varying);
  /// All ones where the test holds, and zero elsewhere.
  Operand mask(const Test& test);
  Operand select(const Test& test, Operand a, Operand b);

 private:
  void compare(Comparison comparison, const Operand& destination, bool varying, Predicate predicate);

  Program& program_;
  std::vector<Instruction>* instructions_ = nullptr;
  std::vector<bool> unwritten_;
  std::map<std::pair<Register::Origin, uint32_t>, Operand> given_;
  unsigned literal_count_ = 0;
};

}  // namespace cruller::gen

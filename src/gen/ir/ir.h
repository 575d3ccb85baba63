// The machine IR: Gen instructions over virtual registers, each as wide as the whole thread.
//
// A value that differs among lanes has a dword for each, or rarely a word or a double, and is computed under the
// execution mask. One that does not is a scalar, and is computed by one lane with no mask. Flags never live from one
// block to another.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/gen_abi.h"
#include "gen/generation.h"

namespace cruller::gen {

inline constexpr unsigned register_count = 128;

/// `v` is an immediate vector of eight nibbles.
enum class Type : uint8_t { ud, d, uw, w, ub, b, f, hf, v, df };

constexpr unsigned size_of(Type type) { return std::array{4, 4, 2, 2, 1, 1, 4, 2, 2, 8}[static_cast<int>(type)]; }
constexpr bool is_float(Type type) { return type == Type::f || type == Type::hf || type == Type::df; }
constexpr bool is_signed(Type type) { return type == Type::d || type == Type::w || type == Type::b; }
constexpr Type integer_type(unsigned size, bool with_sign) {
  return static_cast<Type>((size == 4 ? 0 : size == 2 ? 2 : 4) + with_sign);
}

enum class File : uint8_t {
  null,
  virtual_,
  immediate,
  spill_size,    ///< An immediate that is known once registers are allocated.
  general,       ///< `offset` counts from r0.
  indirect,      ///< Through a0: each lane has its own address, or if `stride` is 0 all have one.
  architecture,  ///< `value` is an ArchitectureRegister.
};

enum ArchitectureRegister : uint8_t { a0 = 0x10, acc0 = 0x20, f0 = 0x30, f1 = 0x31, sr0 = 0x70, cr0 = 0x80, n0 = 0x90 };

struct Operand {
  File file = File::null;
  Type type = Type::ud;
  bool negate = false;
  bool absolute = false;
  uint8_t stride = 0;   ///< Bytes from lane to lane; 0 for a scalar.
  uint16_t offset = 0;  ///< In bytes.
  uint32_t value = 0;   ///< A virtual register's number, or an immediate's bits.

  bool operator==(const Operand&) const = default;
  bool is_register() const { return file == File::virtual_; }
  bool is_immediate() const { return file == File::immediate; }
  bool is(uint32_t bits) const { return is_immediate() && value == bits; }
  bool is_scalar() const { return stride == 0; }
  bool has_modifier() const { return negate || absolute; }

  Operand as(Type other) const {
    Operand result = *this;
    result.type = other;
    return result;
  }
  Operand plus(unsigned bytes) const {
    Operand result = *this;
    result.offset += bytes;
    return result;
  }
  Operand strided(unsigned bytes) const {
    Operand result = *this;
    result.stride = bytes;
    return result;
  }
};

constexpr Operand architecture(ArchitectureRegister name, Type type, unsigned stride = 0) {
  return {.file = File::architecture, .type = type, .stride = static_cast<uint8_t>(stride), .value = name};
}

constexpr Operand immediate(uint32_t bits, Type type = Type::ud) {
  return {.file = File::immediate, .type = type, .value = bits};
}

/// Lane `l` of an operand lies at `l / group_lanes * group_size + offset + l % group_lanes * stride`. There are several
/// groups where a thread needs several messages, each with its own run of registers.
struct Register {
  /// What the thread is given in it. `index` is a dimension, a dword of the launch's inputs, or a literal's bits.
  enum class Origin : uint8_t { computed, thread_header, local_id, input, literal };

  uint16_t group_size = 4;
  uint8_t group_lanes = 32;
  uint8_t groups = 1;
  bool varying = false;
  bool merged = false;  ///< Different lanes may be written at different times, as a phi's are.
  bool spillable = true;
  Origin origin = Origin::computed;
  uint32_t index = 0;
  int32_t place = -1;  ///< In bytes from r0, once allocated.

  unsigned size() const { return group_size * groups; }
};

// clang-format off
enum class Opcode : uint8_t {
  mov, sel, and_, or_, xor_, shr, shl, asr, cmp, f32to16, f16to32, bfrev, math, add, mul, avg, rndu, rndd, rnde, rndz,
  mach, lzd, fbl, cbit, mad, jmpi, if_, endif, while_, goto_, join, wait, send, sends, nop,
  // These stand for several instructions, or for none, until `split`.
  undefined,  ///< Starts a register's life.
  mul_high,   ///< The high dword of a product.
  shuffle,    ///< The lane of source 0 that lies as many bytes into it as source 1 says.
  end,        ///< Ends the thread. The source is r0.
};
enum class Condition : uint8_t { none, z, nz, g, ge, l, le };
enum class Math : uint8_t { none, inv, log, exp, sqrt, rsqt, sin, cos, fdiv = 9, pow, iqot = 12, irem };
// clang-format on

struct OpcodeFacts {
  std::string_view name;
  uint8_t code;
  uint8_t sources;
  bool commutes = false;
};
const OpcodeFacts& facts_of(Opcode opcode);

enum class Predicate : uint8_t { none, set, clear };

enum class Effect : uint8_t {
  none,
  reads,   ///< Memory that some instruction may write.
  writes,  ///< Or has any other effect that must keep its order.
};

/// Of a `send`. Its sources are the payload, the payload's second part, and bits to add to the descriptor.
struct Message {
  uint8_t function = 0;
  uint8_t lanes = 0;  ///< For each message.
  uint8_t second_length = 0;
  bool end_of_thread = false;
  uint32_t descriptor = 0;
  uint32_t high_slot_bits = 0;  ///< Flipped in the descriptor for lanes 8 to 15 and 24 to 31.

  bool operator==(const Message&) const = default;
  unsigned length() const { return descriptor >> 25 & 15; }
  unsigned response_length() const { return descriptor >> 20 & 31; }
};

struct Instruction {
  Opcode opcode = Opcode::nop;
  uint8_t lanes = 1;
  uint8_t first_lane = 0;
  bool no_mask = false;
  bool defines = false;  ///< Nothing that its destination register held before is wanted after.
  bool saturate = false;
  Predicate predicate = Predicate::none;
  Condition condition = Condition::none;
  uint8_t flag = 0;  ///< f0 or f1.
  Math function = Math::none;
  Effect effect = Effect::none;
  Operand destination{};
  std::array<Operand, 3> sources{};
  Message message{};
  uint32_t target = 0;  ///< The block where the lanes that branch go on (UIP).
  uint32_t skip = 0;    ///< The block where the thread goes on if no lane is left (JIP).

  bool operator==(const Instruction&) const = default;
  bool is_send() const { return opcode == Opcode::send || opcode == Opcode::sends; }
  bool is_flow() const { return opcode >= Opcode::jmpi && opcode <= Opcode::join; }
  bool is_branch() const { return is_flow() && opcode != Opcode::endif && opcode != Opcode::join; }
  bool writes_flag() const { return condition != Condition::none && opcode != Opcode::sel; }
  bool is_copy() const;
};

struct Block {
  std::vector<Instruction> instructions;
  /// Lanes may be waiting further on while this block ends, so the thread may run the next one even after a `goto`.
  bool lanes_wait = false;
};

struct Program {
  const Generation* generation = nullptr;
  unsigned lanes = 0;
  std::vector<Register> registers{};
  std::vector<Block> blocks{};  ///< In the order of their code; each loop's are adjacent.
  uint32_t spill_size = 0;
};

/// Calls `visit` with each operand that is a virtual register: the sources, and then the destination.
template <class AnyInstruction, class Visit>
void for_each_register(AnyInstruction& instruction, const Visit& visit) {
  for (auto& source : instruction.sources) {
    if (source.is_register()) visit(source);
  }
  if (instruction.destination.is_register()) visit(instruction.destination);
}

template <class AnyProgram, class Visit>
void for_each_instruction(AnyProgram& program, const Visit& visit) {
  for (auto& block : program.blocks) {
    for (auto& instruction : block.instructions) visit(instruction);
  }
}

}  // namespace cruller::gen

// An EU instruction, decoded once and then run many times.
#pragma once

#include <array>
#include <cstdint>

#include "sim/chip.h"

namespace cruller::sim {

// clang-format off
enum class Opcode : uint8_t {
  mov = 1, sel = 2, not_ = 4, and_ = 5, or_ = 6, xor_ = 7, shr = 8, shl = 9, asr = 12, cmp = 16, cmpn = 17, csel = 18,
  f32to16 = 19, f16to32 = 20, bfrev = 23, bfe = 24, bfi1 = 25, bfi2 = 26, jmpi = 32, if_ = 34, else_ = 36, endif = 37,
  while_ = 39, break_ = 40, cont = 41, halt = 42, call = 44, ret = 45, goto_ = 46, join = 47, wait = 48, send = 49,
  sendc = 50, sends = 51, math = 56, add = 64, mul = 65, avg = 66, frc = 67, rndu = 68, rndd = 69, rnde = 70, rndz = 71,
  mac = 72, mach = 73, lzd = 74, fbh = 75, fbl = 76, cbit = 77, addc = 78, subb = 79, mad = 91, lrp = 92, nop = 126,
};
enum class Condition : uint8_t { none, z, nz, g, ge, l, le, overflow = 8, unordered };
enum class MathFunction : uint8_t {
  inv = 1, log, exp, sqrt, rsq, sin, cos, fdiv = 9, pow, quotient_and_remainder, quotient, remainder,
};
// clang-format on

enum class Unit : uint8_t { alu, flow, send, other };
enum class Type : uint8_t { ud, d, uw, w, ub, b, df, f, uq, q, hf };
enum class File : uint8_t { null, general, architecture, immediate };

inline constexpr std::array<uint8_t, 11> type_sizes = {4, 4, 2, 2, 1, 1, 8, 4, 8, 8, 2};
constexpr unsigned size_of(Type type) { return type_sizes[static_cast<int>(type)]; }
constexpr bool is_float(Type type) { return type == Type::f || type == Type::df || type == Type::hf; }

/// A thread's registers are one array of bytes. These are the places in it.
namespace place {
inline constexpr unsigned register_size = 32;
inline constexpr unsigned general_end = 128 * register_size;
inline constexpr unsigned accumulator = general_end;
inline constexpr unsigned address = accumulator + 4 * register_size;
inline constexpr unsigned flags = address + register_size;
inline constexpr unsigned channel_enables = flags + register_size;
inline constexpr unsigned state = channel_enables + register_size;
inline constexpr unsigned control = state + register_size;
inline constexpr unsigned notification = control + register_size;
inline constexpr unsigned timestamp = notification + register_size;
inline constexpr unsigned end = timestamp + 9 * register_size;
}  // namespace place

struct Operand {
  File file = File::null;
  Type type = Type::ud;
  bool negate = false;
  bool absolute = false;
  bool indirect = false;
  bool address_per_row = false;  ///< The Vx1 and VxH modes.
  bool packed = false;           ///< Its lanes are adjacent.
  bool scalar = false;
  uint8_t vertical = 0;
  uint8_t width = 1;
  uint8_t horizontal = 0;
  uint8_t address_register = 0;
  int16_t origin = 0;                  ///< A place; or if indirect, what is added to the address register.
  std::array<uint16_t, 32> offsets{};  ///< Of each lane, from the origin.
  std::array<uint8_t, 32> immediate{};
};

struct Instruction;
struct Thread;
using Executor = void (*)(Thread&, const Instruction&, const Chip&);

struct Instruction {
  Opcode opcode = Opcode::nop;
  Unit unit = Unit::other;
  uint8_t length = 16;
  uint8_t lanes = 1;
  uint8_t first_lane = 0;
  uint8_t source_count = 0;
  bool no_mask = false;
  bool align16 = false;
  bool saturate = false;
  bool writes_accumulator = false;  ///< On a branch, the same bit is BranchCtrl.
  bool thread_switch = false;
  uint8_t predicate = 0;
  bool invert_predicate = false;
  uint8_t flag = 0;  ///< Which 16 bits of f0 and f1.
  Condition condition = Condition::none;
  MathFunction function = MathFunction::inv;
  Type execution_type = Type::d;  ///< The widest of the sources.
  Operand destination;
  std::array<Operand, 3> sources;

  int32_t jip = 0;  ///< In bytes, from this instruction.
  int32_t uip = 0;

  uint8_t shared_function = 0;
  uint8_t second_payload_length = 0;
  bool end_of_thread = false;
  bool descriptor_in_register = false;
  bool extended_descriptor_in_register = false;
  uint32_t descriptor = 0;

  Executor execute = nullptr;  ///< For Unit::alu.
  bool has_floats = false;
  uint8_t flags_read = 0;  ///< A bit each for f0 and f1, and in `flags_written` also `notification_bit`.
  uint8_t flags_written = 0;
  bool awaited = false;  ///< Some lane has waited here, so arriving may wake it.
};

inline constexpr uint8_t notification_bit = 4;

using NativeBits = unsigned __int128;

/// The 128-bit form of a compacted instruction.
NativeBits expand(uint64_t compact, const Chip& chip);
/// Throws Fault on an opcode or a field that the chip lacks.
Instruction decode(NativeBits native, unsigned length, const Chip& chip);
/// The instruction that starts at `bytes`, of which there are 8 if it is compacted and otherwise 16.
Instruction decode(const uint8_t* bytes, const Chip& chip);
inline bool is_compacted(const uint8_t* bytes) { return bytes[3] & 0x20; }
/// As in Intel's assembler, but that `math` goes by its function's name.
std::string_view mnemonic_of(const Instruction& instruction);
bool is_arithmetic_mnemonic(std::string_view name);
/// Throws Fault if it breaks a rule of "Register Region Restrictions", or of its opcode's page in the manual.
void check_rules(const Instruction& instruction, const Chip& chip);
/// The same for the rules on two instructions in a row.
void check_succession(const Instruction& first, const Instruction& second, const Chip& chip);

}  // namespace cruller::sim

// The machine IR as text, which `--emit machine` shows and the passes' tests are written in:
//
//   program     = TARGET "simd" LANES newline (register | label | instruction)*
//   register    = "%" N "=" SIZE ["x" GROUPS "/" GROUP_LANES] ["varying"] ["merged"] ["fixed"] [ORIGIN INDEX]
//   label       = "L" N ":" ["waits"]
//   instruction = ["W"] ["f0" | "~f0" | "f1" | "~f1"] OPCODE["." SUFFIX]* LANES [operand ("=" | ":=")] operand*
//                 ["reads" | "writes"] ["message" NUMBER{5}] ["to" "L" N] ["skip" "L" N]
//   operand     = ["-"] ["abs"] place ["+" OFFSET] "<" STRIDE ">:" TYPE | NUMBER ":" TYPE
//   place       = "%" N | "r" | "null" | "arf" N | "indirect" | "spills"
//
// `:=` marks a write that defines its register. A register that is not declared is a plain one, varying if its first
// mention has a stride.
#pragma once

#include <string>
#include <string_view>

#include "gen/ir/ir.h"

namespace cruller::gen {

inline constexpr std::array<std::string_view, 10> type_names = {"ud", "d", "uw", "w", "ub", "b", "f", "hf", "v", "df"};
inline constexpr std::array<std::string_view, 7> condition_names = {"", "eq", "ne", "gt", "ge", "lt", "le"};
inline constexpr std::array<std::string_view, 14> math_names = {"",    "inv", "log",  "exp", "sqt", "rsqt", "sin",
                                                                "cos", "",    "fdiv", "pow", "",    "iqot", "irem"};
inline constexpr std::array<std::string_view, 5> origin_names = {"", "header", "local_id", "input", "literal"};
inline constexpr std::array<std::string_view, 7> file_names = {"null", "%", "", "spills", "r", "indirect", "arf"};
inline constexpr std::array<std::string_view, 3> effect_names = {"", "reads", "writes"};

template <size_t count, class Enumeration>
constexpr std::string_view name_of(const std::array<std::string_view, count>& names, Enumeration value) {
  return names[static_cast<size_t>(value)];
}

std::string hexadecimal(uint32_t value);
std::string to_text(const Instruction& instruction);
std::string to_text(const Program& program);
/// Throws Error, with the line, on text that the grammar does not allow.
Program parse_program(std::string_view text);

}  // namespace cruller::gen

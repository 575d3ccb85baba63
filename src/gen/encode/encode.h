#pragma once

#include <optional>
#include <string>

#include "gen/ir/ir.h"

namespace cruller::gen {

using Native = unsigned __int128;

/// The machine code of a program that has been through `split`.
std::string encode(const Program& program);
/// The 64-bit form of an instruction, if it has one.
std::optional<uint64_t> compact(Native native, bool is_ternary, bool has_immediate, Encoding encoding);
/// The same program in the syntax of Intel's assembler, `iga64`.
std::string to_assembly(const Program& program);

/// Whether the instruction must yield to other threads ({Switch}).
bool needs_switch(const Instruction& instruction, const Generation& generation);

}  // namespace cruller::gen

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cruller {

/// How much of the start of an ELF file holds its notes.
inline constexpr size_t elf_head_size = 4096;

/// The GNU build id, in hexadecimal, of the ELF file that starts with `head`, or nothing.
std::string elf_build_id(std::string_view head);

}  // namespace cruller

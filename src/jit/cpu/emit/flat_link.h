#pragma once

#include <map>
#include <string>

#include "common/cpu_abi.h"
#include "jit/cpu/isa/isa.h"

namespace cruller::jit {

struct LinkedImage {
  cpu::CodeImage image;
  std::map<std::string, uint64_t> symbols;  ///< Offsets in the image.
};

/// Lays out an ELF object so that loading it is a copy and a few additions. Throws Error if it calls a function
/// that is no cpu::Import.
LinkedImage link_flat(std::string_view object, const Isa& isa);

/// Puts `part` after `whole`, and returns where. Neither may have variables.
uint64_t append_image(cpu::CodeImage& whole, const cpu::CodeImage& part);

}  // namespace cruller::jit

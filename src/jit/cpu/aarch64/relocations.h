#pragma once

#include "jit/cpu/isa/isa.h"

namespace cruller::jit {

/// Isa::relocate, for the relocations of position-independent code in the small model.
Isa::Relocated relocate_aarch64(uint32_t type, char* bytes, uint64_t place, uint64_t address);
void make_aarch64_detour(char* image, uint64_t place, uint64_t detour);

}  // namespace cruller::jit

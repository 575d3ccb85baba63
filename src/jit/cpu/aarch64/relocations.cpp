// ELF for the Arm 64-bit Architecture, 5.7.
#include "jit/cpu/aarch64/relocations.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Endian.h>

#include "common/error.h"

namespace cruller::jit {
namespace {

using namespace llvm;

/// What ADRP counts in, whatever the system's pages are. An image is loaded at a multiple of it.
constexpr uint64_t adrp_page = 4096;

void set_instruction_field(char* bytes, unsigned lowest, unsigned width, uint64_t value) {
  const uint32_t mask = maskTrailingOnes<uint32_t>(width) << lowest;
  support::endian::write32le(bytes, (support::endian::read32le(bytes) & ~mask) | (value << lowest & mask));
}

/// A Cortex-A53 may get a wrong address from an ADRP in the last two words of a page (its erratum 843419). A near one
/// becomes an ADR, and a far one must lie elsewhere.
Isa::Relocated relocate_page(char* bytes, uint64_t place, uint64_t address) {
  const uint64_t page = alignDown(address, adrp_page);
  const bool is_near = isInt<21>(page - place);
  if (!is_near && place % adrp_page >= adrp_page - 8) return Isa::Relocated::misplaced;
  const uint64_t distance = is_near ? page - place : page / adrp_page - place / adrp_page;
  set_instruction_field(bytes, 31, 1, !is_near);
  set_instruction_field(bytes, 29, 2, distance);
  set_instruction_field(bytes, 5, 19, distance >> 2);
  return Isa::Relocated::relative;
}

}  // namespace

Isa::Relocated relocate_aarch64(uint32_t type, char* bytes, uint64_t place, uint64_t address) {
  const auto set_offset_in_page = [&](unsigned size) {
    if (address % size != 0) throw cruller::Error("internal error: a load of ", size, " bytes is not aligned");
    set_instruction_field(bytes, 10, 12, address % adrp_page / size);
  };
  switch (type) {
    case ELF::R_AARCH64_ABS64: support::endian::write64le(bytes, address); return Isa::Relocated::absolute;
    case ELF::R_AARCH64_ADR_PREL_PG_HI21: return relocate_page(bytes, place, address);
    case ELF::R_AARCH64_PREL32: support::endian::write32le(bytes, address - place); break;
    case ELF::R_AARCH64_CALL26:
    case ELF::R_AARCH64_JUMP26:
      if (!isInt<28>(address - place)) throw cruller::Error("the program's code and constants take over 128 MiB");
      set_instruction_field(bytes, 0, 26, (address - place) >> 2);
      break;
    case ELF::R_AARCH64_ADD_ABS_LO12_NC:
    case ELF::R_AARCH64_LDST8_ABS_LO12_NC: set_offset_in_page(1); break;
    case ELF::R_AARCH64_LDST16_ABS_LO12_NC: set_offset_in_page(2); break;
    case ELF::R_AARCH64_LDST32_ABS_LO12_NC: set_offset_in_page(4); break;
    case ELF::R_AARCH64_LDST64_ABS_LO12_NC: set_offset_in_page(8); break;
    case ELF::R_AARCH64_LDST128_ABS_LO12_NC: set_offset_in_page(16); break;
    default: return Isa::Relocated::unknown;
  }
  return Isa::Relocated::relative;
}

void make_aarch64_detour(char* image, uint64_t place, uint64_t detour) {
  const auto jump = [&](uint64_t from, uint64_t to) {
    support::endian::write32le(image + from, 0x14000000);  // B
    relocate_aarch64(ELF::R_AARCH64_JUMP26, image + from, from, to);
  };
  std::copy_n(image + place, 4, image + detour);
  jump(place, detour);
  jump(detour + 4, place + 4);
}

}  // namespace cruller::jit

#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace cruller::sim {

struct Chip {
  std::string_view name;
  uint16_t pci_id;
  unsigned version;  ///< Ten times the generation.
  bool low_power;    ///< An Atom: no shared LLC, and stricter rules for 64-bit operands.
  unsigned subslices;
  unsigned eus;
  unsigned threads_per_eu;
  uint64_t address_space_size;
  unsigned curbe_registers = 2016;
  unsigned l3_ways = 96;  ///< In the units of L3CNTLREG, from Gen8.
  uint32_t waived = 0;    ///< A bit for each Erratum that is not held against the driver.

  /// As with two equal channels of memory, where bit 6 of a tiled address depends on higher bits.
  bool swizzles() const { return version < 80 && !low_power; }
  unsigned timestamp_frequency() const { return version < 90 ? 12'500'000 : low_power ? 19'200'000 : 12'000'000; }
};

inline constexpr std::array<Chip, 7> chips = {{
    {"skl", 0x1912, 90, false, 3, 24, 7, 1ULL << 48},
    {"bxt", 0x5a84, 90, true, 3, 18, 6, 1ULL << 48},
    {"bdw", 0x1616, 80, false, 3, 24, 7, 1ULL << 48},
    {"chv", 0x22b0, 80, true, 2, 16, 7, 1ULL << 32},
    {"hsw", 0x0412, 75, false, 2, 20, 7, 1ULL << 31},
    {"ivb", 0x0162, 70, false, 2, 16, 8, 1ULL << 31},
    {"byt", 0x0f31, 70, true, 1, 4, 8, 1ULL << 31, 992},
}};

/// Smaller sizes of those, which have limits of their own.
inline constexpr std::array<Chip, 2> small_chips = {{
    {"bxt-2x6", 0x5a85, 90, true, 2, 12, 6, 1ULL << 48, 2016, 80},
    {"ivb-gt1", 0x0152, 70, false, 1, 6, 6, 1ULL << 31, 992},
}};

constexpr const Chip* find_chip(std::string_view name) {
  for (const Chip& chip : chips) {
    if (chip.name == name) return &chip;
  }
  for (const Chip& chip : small_chips) {
    if (chip.name == name) return &chip;
  }
  return nullptr;
}

}  // namespace cruller::sim

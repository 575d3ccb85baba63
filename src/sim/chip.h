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
};

inline constexpr std::array<Chip, 7> chips = {{
    {"skl", 0x1912, 90, false, 3, 24, 7, 1ULL << 48},
    {"bxt", 0x5a84, 90, true, 3, 18, 6, 1ULL << 48},
    {"bdw", 0x1616, 80, false, 3, 24, 7, 1ULL << 48},
    {"chv", 0x22b0, 80, true, 2, 16, 7, 1ULL << 32},
    {"hsw", 0x0412, 75, false, 2, 20, 7, 1ULL << 31},
    {"ivb", 0x0162, 70, false, 2, 16, 8, 1ULL << 31},
    {"byt", 0x0f31, 70, true, 1, 4, 8, 1ULL << 31},
}};

}  // namespace cruller::sim

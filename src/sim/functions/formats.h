#pragma once

#include <array>
#include <cstdint>

namespace cruller::sim {

/// Red, green, blue and alpha: the bits of floats, or integers if the format is.
using Texel = std::array<uint32_t, 4>;

struct Format {
  enum Kind : uint8_t { unorm, snorm, sint, uint, real, srgb };

  uint16_t code;
  Kind kind;
  const char* order;  ///< The channels from the lowest bits up: R, G, B, A, L(uminance), I(ntensity) or X.
  std::array<uint8_t, 4> widths;
  uint8_t first_typed_read_version = 0xff;
  bool is_pair = false;  ///< The channels are of two texels, which share red and blue.

  unsigned size() const { return (widths[0] + widths[1] + widths[2] + widths[3]) / (is_pair ? 16 : 8); }
  bool is_integer() const { return kind == sint || kind == uint; }
  uint32_t one() const { return is_integer() ? 1 : 0x3f800000; }
  Texel unpack(const uint8_t* bytes) const;
  Texel unpack_pair(const uint8_t* bytes, bool second) const;
  void pack(const Texel& texel, uint8_t* bytes) const;
  /// The border colour, with the defaults of the channels that the format lacks.
  Texel border(const Texel& colour) const;
};

inline constexpr unsigned raw_format = 0x1ff;

/// Throws Fault on a SURFACE_FORMAT that the simulator lacks.
const Format& find_format(unsigned code);

}  // namespace cruller::sim

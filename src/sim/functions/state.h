// RENDER_SURFACE_STATE and SAMPLER_STATE, as the shared functions use them.
#pragma once

#include <array>
#include <cstdint>

#include "sim/functions/formats.h"
#include "sim/layouts.h"

namespace cruller::sim {

using Position = std::array<int32_t, 3>;

/// Of byte `x` of row `y` ("Address Tiling Function" in the memory views volume).
constexpr uint64_t tiled_offset(bool y_major, bool swizzled, uint64_t pitch, uint64_t x, uint64_t y) {
  const uint64_t offset = y_major ? y / 32 * 32 * pitch + x / 16 * 512 + y % 32 * 16 + x % 16
                                  : y / 8 * 8 * pitch + x / 512 * 4096 + y % 8 * 512 + x % 512;
  return swizzled ? offset ^ ((offset >> 3 ^ (y_major ? 0 : offset >> 4)) & 64) : offset;
}

struct Surface {
  enum Kind : uint8_t { one_d, two_d, three_d, cube, buffer, null = 7 };
  enum Tiling : uint8_t { linear, x_major = 2, y_major };

  Surface(const Structure& state, unsigned version);

  /// Coordinates that are filtered. An array's index follows them.
  unsigned dimensions() const { return kind == buffer ? 1 : kind + 1; }
  bool contains(const Position& at) const;
  uint64_t address_of(const Position& at) const;
  /// Applies the shader channel selects.
  Texel swizzled(const Texel& texel) const;

  Kind kind;
  Tiling tiling;
  bool is_array;
  bool swizzled_tiles = false;
  const Format* format = nullptr;  ///< Null if RAW.
  uint64_t base;
  uint64_t buffer_size = 0;  ///< In bytes.
  uint32_t pitch;
  Position extent{};
  Position origin{};
  uint32_t slice_rows = 0;    ///< Between layers or slices.
  uint32_t slice_pixels = 0;  ///< The same for Gen9's 1D arrays, whose layers lie in one row.
  std::array<uint8_t, 4> selects = {4, 5, 6, 7};
};

struct Sampler {
  enum Wrap : uint8_t { repeat, mirror, clamp_to_edge, clamp_to_border = 4 };

  bool linear;
  bool normalised;
  std::array<Wrap, 3> wraps;
  uint64_t border_address;
};

}  // namespace cruller::sim

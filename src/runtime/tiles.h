// Intel's Y-major tiles: a page holds 32 rows, as eight columns of 16 bytes ("Memory Views", "Tile Y").
#pragma once

#include <algorithm>
#include <cstring>

#include "runtime/image_format.h"

namespace cruller {

inline constexpr size_t y_tile_width = 128;
inline constexpr size_t y_tile_height = 32;

/// Copies a 2D image between its rows and tiles whose pitch is `pitch`. With two channels of memory, Ivy Bridge and
/// Haswell have them `swizzled`: bit 9 of an address flips bit 6, which swaps rows four apart in every other column.
inline void copy_y_tiles(std::byte* rows, const ImageLayout& layout, std::byte* tiles, size_t pitch, bool swizzled,
                         bool to_tiles) {
  constexpr size_t column = 16;
  const size_t width = layout.size[0] * layout.pixel_size;
  for (size_t y = 0; y < layout.size[1]; ++y, rows += layout.row_pitch) {
    const size_t line = (y - y % y_tile_height) * pitch + y % y_tile_height * column;
    for (size_t x = 0; x < width; x += column) {
      const size_t offset = line + x * y_tile_height;
      std::byte* tiled = tiles + (swizzled ? offset ^ (offset >> 3 & 64) : offset);
      std::memcpy(to_tiles ? tiled : rows + x, to_tiles ? rows + x : tiled, std::min(column, width - x));
    }
  }
}

}  // namespace cruller

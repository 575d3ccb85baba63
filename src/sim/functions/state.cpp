#include "sim/functions/state.h"

#include <algorithm>

#include "sim/support.h"

namespace cruller::sim {
namespace {

/// Rows from one layer or slice to the next, at LOD 0 ("Surface Layout" in the memory views volume).
uint32_t rows_between_slices(const Structure& state, const Surface& surface, unsigned version) {
  const uint32_t height = state["Height"] + 1;
  if (version >= 90 || (version >= 80 && surface.kind != Surface::three_d)) return state["Surface QPitch"] * 4;
  const unsigned unit = 2U << state["Surface Vertical Alignment"];
  if (surface.kind == Surface::three_d || state["Surface Array Spacing"]) return align_up(height, unit);
  return align_up(height, unit) + align_up(std::max(height / 2, 1U), unit) + 12 * unit;
}

}  // namespace

Surface::Surface(const Structure& state, unsigned version)
    : kind(static_cast<Kind>(state["Surface Type"])),
      tiling(static_cast<Tiling>(state["Tiled Surface"] ? x_major + state["Tile Walk"] : state["Tile Mode"])),
      is_array(state["Surface Array"] && kind < three_d),
      base(state["Surface Base Address"]),
      pitch(state["Surface Pitch"] + 1) {
  if (kind == null) return;
  if (kind == cube || kind > buffer || tiling == 1) throw Fault("the simulator has no such surface type or tiling");
  if (state["Surface Format"] != raw_format) format = &find_format(state["Surface Format"]);
  if (version >= 75) {
    selects = {static_cast<uint8_t>(state["Shader Channel Select Red"]),
               static_cast<uint8_t>(state["Shader Channel Select Green"]),
               static_cast<uint8_t>(state["Shader Channel Select Blue"]),
               static_cast<uint8_t>(state["Shader Channel Select Alpha"])};
  }
  if (kind == buffer) {
    const uint64_t entries = (state["Depth"] << 21 | state["Height"] << 7 | bits(state["Width"], 6, 0)) + 1;
    buffer_size = entries * pitch;
    extent = {static_cast<int32_t>(std::min<uint64_t>(entries, INT32_MAX)), 1, 1};
    return;
  }
  if (!format) throw Fault("only a buffer surface can be RAW");
  const auto size = [&](std::string_view field) { return static_cast<int32_t>(state[field] + 1); };
  extent = {size("Width"), size("Height"), size("Depth")};
  if (kind == three_d && version < 90 && std::max(extent[0], extent[1]) > 2048)
    throw Fault("before Gen9, a 3D surface is at most 2048 wide and high");
  if (kind == one_d) extent = {extent[0], extent[2], 1};
  origin = {static_cast<int32_t>(state["X Offset"] * 4),
            static_cast<int32_t>(state["Y Offset"] * (version >= 80 ? 4 : 2)),
            static_cast<int32_t>(state["Minimum Array Element"])};
  const bool one_row = kind == one_d && version >= 90;
  (one_row ? slice_pixels : slice_rows) = rows_between_slices(state, *this, version);
  if (!one_row && pitch < extent[0] * format->size()) throw Fault("a surface's pitch is less than its width");
  if (tiling == linear ? base % format->size() || pitch % format->size()
                       : base % 4096 || pitch % (tiling == x_major ? 512 : 128)) {
    throw Fault("the base ", hex(base), " or the pitch ", pitch, " of a surface is not aligned");
  }
}

bool Surface::contains(const Position& at) const {
  return at[0] >= 0 && at[0] < extent[0] && at[1] >= 0 && at[1] < extent[1] && at[2] >= 0 && at[2] < extent[2];
}

uint64_t Surface::address_of(const Position& at) const {
  if (kind == buffer) return base + static_cast<uint64_t>(at[0]) * pitch;
  const uint64_t slice = origin[2] + at[kind == one_d ? 1 : 2];
  const uint64_t x = (origin[0] + at[0] + slice * slice_pixels) * format->size();
  const uint64_t y = origin[1] + (kind == one_d ? 0 : at[1]) + slice * slice_rows;
  return base + (tiling == linear ? y * pitch + x : tiled_offset(tiling == y_major, swizzled_tiles, pitch, x, y));
}

Texel Surface::swizzled(const Texel& texel) const {
  Texel result;
  for (unsigned i = 0; i < 4; ++i) result[i] = selects[i] >= 4 ? texel[selects[i] - 4] : selects[i] ? format->one() : 0;
  return result;
}

}  // namespace cruller::sim

#include "drm/surfaces.h"

#include "common/gen_abi.h"
#include "drm/formats.h"

namespace cruller::drm {
namespace {

enum SurfaceType { SURFTYPE_1D, SURFTYPE_2D, SURFTYPE_3D, SURFTYPE_BUFFER = 4 };
constexpr uint32_t raw_surface_format = 0x1ff;
constexpr size_t vertical_alignment = 4;

namespace surface_state {
constexpr Field surface_array_spacing{0, -1, 10, 1};
constexpr Field tile_walk{0, -1, 13, 1};
constexpr Field tiled_surface{0, -1, 14, 1};
constexpr Field tile_mode{-1, 0, 12, 2};
constexpr Field surface_horizontal_alignment{-1, 0, 14, 2};
constexpr Field surface_vertical_alignment{0, 0, 16, 2};
constexpr Field surface_format{0, 0, 18, 9};
constexpr Field surface_array{0, 0, 28, 1};
constexpr Field surface_type{0, 0, 29, 3};
constexpr Field surface_qpitch{-1, 1, 0, 15};
constexpr Field gen7_mocs{5, -1, 16, 4};
constexpr Field gen8_mocs{-1, 1, 24, 7};
constexpr Field width{2, 2, 0, 14};
constexpr Field height{2, 2, 16, 14};
constexpr Field surface_pitch{3, 3, 0, 18};
constexpr Field depth{3, 3, 21, 11};
constexpr Field render_target_view_extent{4, 4, 7, 11};
constexpr Field shader_channel_selects{7, 7, 16, 12};
constexpr Field surface_base_address{1, 8, 0, 32};
}  // namespace surface_state

Packet start_surface(Batch& batch, SurfaceType type, uint32_t format, const Address& start) {
  using namespace surface_state;
  constexpr uint32_t red_green_blue_alpha = 04567;
  constexpr uint32_t align_4 = 1;
  const Design& design = batch.design();
  const unsigned dwords = design.generation.surface_state_dwords;
  Packet packet(batch.surfaces, design.generation, dwords, 4 * dwords);
  packet.set(surface_type, type)
      .set(surface_format, format)
      .set(surface_horizontal_alignment, align_4)
      .set(surface_vertical_alignment, align_4)
      .set(gen7_mocs, design.memory_control)
      .set(gen8_mocs, design.memory_control)
      .point(surface_base_address, start);
  if (design.generation.has_channel_selects) packet.set(shader_channel_selects, red_green_blue_alpha);
  return packet;
}

/// A buffer's count of entries, less one, is spread over three fields.
uint32_t add_buffer_surface(Batch& batch, uint32_t format, const Address& start, uint64_t entries, size_t entry_size) {
  using namespace surface_state;
  const uint64_t last = entries - 1;
  return start_surface(batch, SURFTYPE_BUFFER, format, start)
      .set(width, last & 0x7f)
      .set(height, last >> 7 & 0x3fff)
      .set(depth, last >> 21)
      .set(surface_pitch, entry_size - 1)
      .offset();
}

bool is_one_row(const Design& design, const ImageLayout& layout) {
  return design.generation.packs_1d_layers &&
         (layout.type == CL_MEM_OBJECT_IMAGE1D || layout.type == CL_MEM_OBJECT_IMAGE1D_ARRAY);
}

}  // namespace

size_t surface_slice_pitch(const Design& design, const ImageLayout& layout) {
  if (is_one_row(design, layout)) return round_up(layout.size[0], 64) * layout.pixel_size;
  return round_up(layout.size[1], vertical_alignment) * layout.row_pitch;
}

uint32_t add_window_surface(Batch& batch) {
  return add_buffer_surface(batch, raw_surface_format, {}, gen::window_size, 1);
}

uint32_t add_image_surface(Batch& batch, const Surface& surface, bool to_write) {
  using namespace surface_state;
  const ImageLayout& layout = surface.layout;
  const SurfaceFormat& row = find_surface_format(layout.format);
  const uint32_t format = to_write ? row.code_to_write : row.code;
  if (layout.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    return add_buffer_surface(batch, format, surface.start, layout.size[0], layout.pixel_size);
  }
  const bool is_line = layout.type == CL_MEM_OBJECT_IMAGE1D || layout.type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
  const bool is_array = layout.type == CL_MEM_OBJECT_IMAGE1D_ARRAY || layout.type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  const SurfaceType type = is_line ? SURFTYPE_1D : layout.type == CL_MEM_OBJECT_IMAGE3D ? SURFTYPE_3D : SURFTYPE_2D;
  const size_t slice_pitch = surface_slice_pitch(batch.design(), layout);
  const size_t qpitch = slice_pitch / (is_one_row(batch.design(), layout) ? layout.pixel_size : layout.row_pitch);
  const bool tiled = surface.tiling != Tiling::linear;
  const bool y_major = surface.tiling == Tiling::y_major;
  return start_surface(batch, type, format, surface.start)
      .set(surface_array, is_array)
      .set(surface_array_spacing, is_array)  // No room is left for smaller levels of detail.
      .set(surface_qpitch, is_array || type == SURFTYPE_3D ? qpitch / 4 : 0)
      .set(tiled_surface, tiled)
      .set(tile_walk, y_major)
      .set(tile_mode, 2 * tiled + y_major)
      .set(width, layout.size[0] - 1)
      .set(height, layout.size[1] - 1)
      .set(depth, layout.size[2] - 1)
      .set(render_target_view_extent, layout.size[2] - 1)
      .set(surface_pitch, layout.row_pitch - 1)
      .offset();
}

uint32_t add_binding_table(Batch& batch, std::span<const uint32_t> surfaces) {
  const uint32_t table = batch.surfaces.add(surfaces.size_bytes(), 64);
  for (size_t i = 0; i < surfaces.size(); ++i) batch.surfaces.word(table + 4 * i) = surfaces[i];
  return table;
}

uint32_t add_sampler_table(Batch& batch) {
  constexpr Field min_mode_filter{0, 0, 14, 3};
  constexpr Field mag_mode_filter{0, 0, 17, 3};
  constexpr Field border_color_pointer{2, 2, 6, 18};
  constexpr Field tc_address_control_modes{3, 3, 0, 9};
  constexpr Field non_normalized_coordinate_enable{3, 3, 10, 1};
  constexpr Field address_filter_rounding_enables{3, 3, 13, 6};
  // By CLK_ADDRESS_*: none, to the edge, to the border, repeat, mirrored repeat.
  constexpr uint32_t texcoord_modes[] = {2, 2, 4, 0, 1};
  constexpr size_t border_color_size = 512;  // Haswell's, for integer formats, is the largest and most aligned.

  const uint32_t border_color = batch.dynamic.add(border_color_size, border_color_size);
  const uint32_t table = batch.dynamic.add(0, 64);
  for (const uint32_t bits : gen::sampler_table) {
    const bool linear = bits & 0x20;
    Packet(batch.dynamic, batch.generation(), 4, 16)
        .set(min_mode_filter, linear)
        .set(mag_mode_filter, linear)
        .set_offset(border_color_pointer, border_color)
        .set(tc_address_control_modes, texcoord_modes[bits >> 1 & 7] * 0111)
        .set(non_normalized_coordinate_enable, !(bits & 1))
        .set(address_filter_rounding_enables, linear ? 077 : 0);
  }
  return table;
}

}  // namespace cruller::drm

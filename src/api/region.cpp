#include "api/region.h"

#include <bit>

namespace cruller::api {
namespace {

size_t offset_of(const Size3& at, size_t row_pitch, size_t slice_pitch) {
  return saturating_add(at[0],
                        saturating_add(saturating_multiply(at[1], row_pitch), saturating_multiply(at[2], slice_pitch)));
}

Size3 checked_triple(const size_t* values, const char* what) {
  require(values, CL_INVALID_VALUE, "the ", what, " is null");
  return {values[0], values[1], values[2]};
}

Box pitched_box(const Size3& origin, const Size3& extent, size_t row_pitch, size_t slice_pitch) {
  require(volume(extent) > 0, CL_INVALID_VALUE, "the region is empty");
  if (row_pitch == 0) row_pitch = extent[0];
  const size_t slice = saturating_multiply(row_pitch, extent[1]);
  if (slice_pitch == 0) slice_pitch = slice;
  require(row_pitch >= extent[0], CL_INVALID_VALUE, "a row pitch of ", row_pitch, " is less than a row of ", extent[0]);
  require(slice_pitch >= slice, CL_INVALID_VALUE, "a slice pitch of ", slice_pitch, " is less than a slice of ", slice);
  return {{nullptr, offset_of(origin, row_pitch, slice_pitch), row_pitch, slice_pitch}, extent};
}

Box inside(MemObject& buffer, Box box) {
  const size_t end = saturating_add(box.place.offset, box.span());
  require(end <= buffer.size(), CL_INVALID_VALUE, "the region ends at byte ", end, " of a buffer of ", buffer.size());
  box.place.memory = &buffer;
  return box;
}

/// Walks the rows of both boxes, which lie in rising order, as in a merge.
bool boxes_overlap(const Place& a, const Place& b, const Size3& extent) {
  const auto row_start = [&](const Place& place, size_t row) {
    const auto base = reinterpret_cast<uintptr_t>(place.memory ? place.memory->host_address() : nullptr);
    return base + place.offset + row % extent[1] * place.row_pitch + row / extent[1] * place.slice_pitch;
  };
  const size_t rows = extent[1] * extent[2];
  if (row_start(a, rows - 1) + extent[0] <= row_start(b, 0) || row_start(b, rows - 1) + extent[0] <= row_start(a, 0))
    return false;
  for (size_t i = 0, j = 0; i < rows && j < rows;) {
    if (row_start(a, i) + extent[0] <= row_start(b, j)) {
      ++i;
    } else if (row_start(b, j) + extent[0] <= row_start(a, i)) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

void check_writable(const Place& place) {
  require(!place.memory || !place.memory->storage().traits().read_only, CL_INVALID_OPERATION, read_only_file);
}

}  // namespace

Box buffer_range(MemObject& buffer, size_t offset, size_t size) {
  return inside(buffer, {{nullptr, offset, size, size}, {size, 1, 1}});
}

Box buffer_box(MemObject& buffer, const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch) {
  return inside(
      buffer, pitched_box(checked_triple(origin, "origin"), checked_triple(region, "region"), row_pitch, slice_pitch));
}

Box host_box(const void* pointer, const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch) {
  require(pointer, CL_INVALID_VALUE, "the host pointer is null");
  Box box = pitched_box(checked_triple(origin, "origin"), checked_triple(region, "region"), row_pitch, slice_pitch);
  box.place.offset += reinterpret_cast<uintptr_t>(pointer);
  return box;
}

Box image_box(MemObject& image, const size_t* origin, const size_t* region) {
  image.check_acquired();
  const ImageLayout& layout = *image.image();
  require(!is_planar(layout.format), CL_INVALID_OPERATION, "an NV12 image is reached through images of its planes");
  Size3 at = checked_triple(origin, "origin");
  Size3 extent = checked_triple(region, "region");
  if (layout.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    std::swap(at[1], at[2]);
    std::swap(extent[1], extent[2]);
  }
  for (int axis = 0; axis < 3; ++axis) {
    require(extent[axis] > 0, CL_INVALID_VALUE, "the region is empty");
    require(saturating_add(at[axis], extent[axis]) <= layout.size[axis], CL_INVALID_VALUE,
            "the region runs outside the image");
  }
  require(!is_packed_yuv(layout.format) || (at[0] | extent[0]) % 2 == 0, CL_INVALID_VALUE,
          "a region of a packed YUV image starts and ends at an even column");
  at[0] *= layout.pixel_size;
  extent[0] *= layout.pixel_size;
  return {{&image, offset_of(at, layout.row_pitch, layout.slice_pitch), layout.row_pitch, layout.slice_pitch}, extent};
}

Place host_side_of_image(const MemObject& image, const void* pointer, const Size3& extent, size_t row_pitch,
                         size_t slice_pitch) {
  require(pointer, CL_INVALID_VALUE, "the host pointer is null");
  // The specification wants 0 for an image with no slices, but programs pass their frame's size.
  const bool has_slices = find_image_type(image.image()->type)->has_slices();
  Place place = pitched_box({}, extent, row_pitch, has_slices ? slice_pitch : 0).place;
  place.offset = reinterpret_cast<uintptr_t>(pointer);
  return place;
}

Copy checked_copy(const Place& from, const Place& to, const Size3& extent) {
  require(extent[0] == 0 || !boxes_overlap(from, to, extent), CL_MEM_COPY_OVERLAP,
          "the source and the destination overlap");
  check_writable(to);
  return {from, to, extent};
}

Fill checked_fill(const Box& to, const void* pattern, size_t pattern_size) {
  require(pattern && std::has_single_bit(pattern_size) && pattern_size <= 128, CL_INVALID_VALUE,
          "a pattern's size is a power of two, up to 128");
  require(to.place.offset % pattern_size == 0 && to.extent[0] % pattern_size == 0, CL_INVALID_VALUE,
          "the offset and size must be multiples of the pattern's size");
  check_writable(to.place);
  return {to.place, to.extent, {static_cast<const char*>(pattern), pattern_size}};
}

}  // namespace cruller::api

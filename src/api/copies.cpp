#include "api/copies.h"

namespace cruller::api {
namespace {

/// Where the pixels of a box of an image lie in a buffer, with no gaps.
Place packed_in(MemObject& buffer, size_t offset, const Size3& extent) {
  Place place = buffer_range(buffer, offset, volume(extent)).place;
  place.row_pitch = extent[0];
  place.slice_pitch = extent[0] * extent[1];
  return place;
}

}  // namespace

Copy buffer_copy(const Context& context, cl_mem source, cl_mem target, size_t source_offset, size_t target_offset,
                 size_t size) {
  const Box from = buffer_range(checked_buffer(context, source), source_offset, size);
  const Box to = buffer_range(checked_buffer(context, target), target_offset, size);
  require(size > 0, CL_INVALID_VALUE, "the size is 0");
  return checked_copy(from.place, to.place, to.extent);
}

Copy box_copy(const Context& context, const BufferSide& source, const BufferSide& target, const size_t* region) {
  const Box from =
      buffer_box(checked_buffer(context, source.buffer), source.origin, region, source.row_pitch, source.slice_pitch);
  const Box to =
      buffer_box(checked_buffer(context, target.buffer), target.origin, region, target.row_pitch, target.slice_pitch);
  require(source.buffer != target.buffer || from.place.row_pitch == to.place.row_pitch ||
              from.place.slice_pitch == to.place.slice_pitch,
          CL_INVALID_VALUE, "a copy within one buffer cannot change both pitches");
  return checked_copy(from.place, to.place, to.extent);
}

Copy image_copy(const Context& context, cl_mem source, cl_mem target, const size_t* source_origin,
                const size_t* target_origin, const size_t* region) {
  MemObject& first = checked_image(context, source);
  MemObject& second = checked_image(context, target);
  require(std::memcmp(&first.image()->format, &second.image()->format, sizeof(cl_image_format)) == 0,
          CL_IMAGE_FORMAT_MISMATCH, "the images have different formats");
  Box from = image_box(first, source_origin, region);
  Box to = image_box(second, target_origin, region);
  if (from.extent != to.extent) {  // One is a 1D array, whose layers are the other's rows.
    Box& array = from.extent[2] > 1 ? from : to;
    array.place.row_pitch = array.place.slice_pitch;
    std::swap(array.extent[1], array.extent[2]);
  }
  return checked_copy(from.place, to.place, to.extent);
}

Copy image_to_buffer(const Context& context, cl_mem image, cl_mem buffer, const size_t* origin, const size_t* region,
                     size_t offset) {
  const Box from = image_box(checked_image(context, image), origin, region);
  const Place to = packed_in(checked_buffer(context, buffer), offset, from.extent);
  return checked_copy(from.place, to, from.extent);
}

Copy buffer_to_image(const Context& context, cl_mem buffer, cl_mem image, size_t offset, const size_t* origin,
                     const size_t* region) {
  const Box to = image_box(checked_image(context, image), origin, region);
  const Place from = packed_in(checked_buffer(context, buffer), offset, to.extent);
  return checked_copy(from, to.place, to.extent);
}

Fill buffer_fill(const Context& context, cl_mem buffer, const void* pattern, size_t pattern_size, size_t offset,
                 size_t size) {
  const Box to = buffer_range(checked_buffer(context, buffer), offset, size);
  return checked_fill(to, pattern, pattern_size);
}

Fill image_fill(const Context& context, cl_mem memory, const void* color, const size_t* origin, const size_t* region) {
  MemObject& image = checked_image(context, memory);
  const Box to = image_box(image, origin, region);
  require(color, CL_INVALID_VALUE, "the colour is null");
  const std::string pixel = pack_pixel(image.image()->format, color);
  require(!image.storage().traits().read_only, CL_INVALID_OPERATION, read_only_file);
  return Fill{to.place, to.extent, pixel};
}

}  // namespace cruller::api

// Checks of the boxes that transfers, fills and maps name.
#pragma once

#include "api/cl_queue.h"
#include "api/image.h"

namespace cruller::api {

/// A box of bytes in a memory object, or in the host's memory.
struct Box {
  Place place;
  Size3 extent;

  size_t span() const { return place.span(extent); }
};

Box buffer_range(MemObject& buffer, size_t offset, size_t size);
Box buffer_box(MemObject& buffer, const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch);
Box host_box(const void* pointer, const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch);
Box image_box(MemObject& image, const size_t* origin, const size_t* region);
/// The host's side of a transfer of `extent` to or from an image.
Place host_side_of_image(const MemObject& image, const void* pointer, const Size3& extent, size_t row_pitch,
                         size_t slice_pitch);

/// Throws CL_MEM_COPY_OVERLAP if the two share a byte.
Copy checked_copy(const Place& from, const Place& to, const Size3& extent);
Fill checked_fill(const Box& to, const void* pattern, size_t pattern_size);

}  // namespace cruller::api

// The checks of the copies and fills that a queue and a command buffer both take.
#pragma once

#include "api/region.h"

namespace cruller::api {

/// One side of a copy between boxes of buffers.
struct BufferSide {
  cl_mem buffer;
  const size_t* origin;
  size_t row_pitch;
  size_t slice_pitch;
};

Copy buffer_copy(const Context& context, cl_mem source, cl_mem target, size_t source_offset, size_t target_offset,
                 size_t size);
Copy box_copy(const Context& context, const BufferSide& source, const BufferSide& target, const size_t* region);
Copy image_copy(const Context& context, cl_mem source, cl_mem target, const size_t* source_origin,
                const size_t* target_origin, const size_t* region);
Copy image_to_buffer(const Context& context, cl_mem image, cl_mem buffer, const size_t* origin, const size_t* region,
                     size_t offset);
Copy buffer_to_image(const Context& context, cl_mem buffer, cl_mem image, size_t offset, const size_t* origin,
                     const size_t* region);
Fill buffer_fill(const Context& context, cl_mem buffer, const void* pattern, size_t pattern_size, size_t offset,
                 size_t size);
Fill image_fill(const Context& context, cl_mem memory, const void* color, const size_t* origin, const size_t* region);

// These are in svm.cpp.
Copy svm_copy(const ClQueue& queue, void* target, const void* source, size_t size);
Fill svm_fill(const ClQueue& queue, void* target, const void* pattern, size_t pattern_size, size_t size);

}  // namespace cruller::api

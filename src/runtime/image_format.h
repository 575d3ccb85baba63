#pragma once

#include <span>
#include <string>

#include "runtime/arithmetic.h"
#include "runtime/opencl.h"

namespace cruller {

/// How an image lies in the host's view of its memory. Layers of both kinds of array count along z, and sizes that a
/// type lacks are 1.
struct ImageLayout {
  cl_mem_object_type type = CL_MEM_OBJECT_IMAGE2D;
  cl_image_format format{};
  Size3 size{1, 1, 1};
  size_t pixel_size = 0;
  size_t row_pitch = 0;
  size_t slice_pitch = 0;
};

/// cl_intel_packed_yuv: each two pixels of a row share their U and V. Kernels only read these.
inline bool is_packed_yuv(const cl_image_format& format) {
  return format.image_channel_order >= CL_YUYV_INTEL && format.image_channel_order <= CL_VYUY_INTEL;
}

/// The bytes of one pixel, or 0 if OpenCL has no such format.
size_t pixel_size(const cl_image_format& format);

/// The formats that the built-in function library reads and writes.
std::span<const cl_image_format> library_image_formats();

/// One pixel of `color`, which is four floats, ints or uints as the format's type asks, converted as write_image would.
/// For packed YUV it is two pixels.
std::string pack_pixel(const cl_image_format& format, const void* color);

}  // namespace cruller

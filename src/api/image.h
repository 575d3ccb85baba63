#pragma once

#include "api/mem_object.h"

namespace cruller::api {

/// What the extents of an image type mean.
struct ImageType {
  cl_mem_object_type type;
  std::string_view kernel_name;  ///< In OpenCL C.
  bool has_height;
  bool has_depth;
  bool has_layers;

  bool has_slices() const { return has_depth || has_layers; }
};
/// Null if there is no such type of image.
const ImageType* find_image_type(cl_mem_object_type type);

bool supports_format(const Device& device, const cl_image_format& format);
inline bool is_planar(const cl_image_format& format) { return format.image_channel_order == CL_NV12_INTEL; }

/// The layout that a description asks for, whose pitches are checked and, where they are 0, filled in.
ImageLayout checked_layout(const Context& context, const cl_image_format* format, const cl_image_desc* description);
/// The bytes from the first pixel to the end of the last.
size_t image_extent(const ImageLayout& layout);

}  // namespace cruller::api

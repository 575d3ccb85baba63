#pragma once

#include <cstdint>
#include <span>

#include "runtime/opencl.h"

namespace cruller::drm {

struct SurfaceFormat {
  cl_image_format format;
  uint16_t code;
  bool writable = true;
  /// Typed writes take no format with unused bits, so those are written as its twin with alpha, and not read as well.
  uint16_t code_to_write = code;
};

/// From "Surface Formats" in the manuals' 3D-Media-GPGPU volume. The sampler reads them all.
std::span<const SurfaceFormat> surface_formats();
/// Throws ClError if the GPU has no such format.
const SurfaceFormat& find_surface_format(const cl_image_format& format);

}  // namespace cruller::drm

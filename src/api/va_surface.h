// cl_intel_va_api_media_sharing. libva is loaded only when a host names a display.
#pragma once

#include <atomic>

#include "api/surface_file.h"
#include "runtime/opencl.h"

// The Khronos header needs the types of both.
#include <va/va.h>
#pragma GCC visibility push(default)
#include <CL/cl_va_api_media_sharing_intel.h>
#pragma GCC visibility pop

namespace cruller::api {

bool is_va_display(void* display);

/// The plane of a surface that an image was made from. At most one exists for each.
struct VaPlane {
  VaPlane(VADisplay display, VASurfaceID* surface, cl_uint plane);
  ~VaPlane();

  VADisplay display;
  VASurfaceID* given;
  VASurfaceID surface;
  cl_uint plane;
  std::atomic<bool> acquired = false;
  SurfaceFile file;  ///< A surface in tiles, mapped once a device has needed its rows.
};

}  // namespace cruller::api

#pragma once

#include "runtime/host_memory.h"

namespace cruller::api {

/// The dma-buf of a VA surface, as the processor sees it.
struct SurfaceFile {
  HostMemory pages;
  bool writable = false;
  bool swizzled = false;
};

/// Only i915 knows whether the tiles are swizzled. It also maps for writing what Intel's media driver exports
/// read-only.
SurfaceFile map_surface_file(int descriptor);

}  // namespace cruller::api

#include "api/surface_file.h"

#include <fcntl.h>
#include <i915_drm.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstring>

#include "api/device_search.h"
#include "api/external_memory.h"
#include "common/files.h"

namespace cruller::api {
namespace {

bool ask_node(const Descriptor& node, unsigned long request, void* argument) {
  while (ioctl(node.get(), request, argument) != 0) {
    if (errno != EINTR && errno != EAGAIN) return false;
  }
  return true;
}

bool is_i915(const Descriptor& node) {
  char name[8] = {};
  drm_version version{};
  version.name = name;
  version.name_len = sizeof name - 1;
  return node && ask_node(node, DRM_IOCTL_VERSION, &version) && std::strcmp(name, "i915") == 0;
}

}  // namespace

SurfaceFile map_surface_file(int descriptor) {
  const size_t size = size_of_file(descriptor);
  SurfaceFile file{map_host_memory(descriptor, size), is_writable_file(descriptor)};
  // The node is opened afresh, since on the display's own the handle would be the media driver's.
  for (int i = 0; i < render_node_count; ++i) {
    const Descriptor node(open(render_node_path(i).c_str(), O_RDWR | O_CLOEXEC));
    drm_prime_handle imported{.handle = 0, .flags = 0, .fd = descriptor};
    if (!is_i915(node) || !ask_node(node, DRM_IOCTL_PRIME_FD_TO_HANDLE, &imported)) continue;
    drm_i915_gem_get_tiling tiling{};
    tiling.handle = imported.handle;
    file.swizzled =
        ask_node(node, DRM_IOCTL_I915_GEM_GET_TILING, &tiling) && tiling.swizzle_mode != I915_BIT_6_SWIZZLE_NONE;
    drm_i915_gem_mmap mapping{
        .handle = imported.handle, .pad = 0, .offset = 0, .size = size, .addr_ptr = 0, .flags = 0};
    if (!file.writable && ask_node(node, DRM_IOCTL_I915_GEM_MMAP, &mapping)) {
      file.pages = {reinterpret_cast<std::byte*>(mapping.addr_ptr), [size](std::byte* pages) { munmap(pages, size); }};
      file.writable = true;
    }
    drm_gem_close closed{.handle = imported.handle, .pad = 0};
    ask_node(node, DRM_IOCTL_GEM_CLOSE, &closed);
    break;
  }
  return file;
}

}  // namespace cruller::api

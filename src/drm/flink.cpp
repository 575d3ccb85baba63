#include "drm/flink.h"

#include <drm.h>
#include <fcntl.h>

#include <cerrno>
#include <cstring>

#include "drm/node.h"
#include "runtime/opencl.h"

namespace cruller::drm {

Descriptor open_named_buffer(uint32_t name) {
  constexpr int card_count = 8;
  std::string cause = "there is no card in /dev/dri";
  // Names belong to the primary nodes, and only to a client that is trusted there: render nodes refuse them.
  for (int card = 0; card < card_count; ++card) {
    try {
      const std::unique_ptr<Node> node = open_node(concat("/dev/dri/card", card));
      if (!node) continue;
      drm_gem_open opened{.name = name, .handle = 0, .size = 0};
      int error = node->retry(DRM_IOCTL_GEM_OPEN, &opened);
      drm_prime_handle exported{.handle = opened.handle, .flags = DRM_CLOEXEC | DRM_RDWR, .fd = -1};
      if (error == 0) {
        error = node->retry(DRM_IOCTL_PRIME_HANDLE_TO_FD, &exported);
        drm_gem_close closed{.handle = opened.handle, .pad = 0};
        node->retry(DRM_IOCTL_GEM_CLOSE, &closed);
      }
      if (error == 0) return Descriptor(exported.fd);
      cause = std::strerror(error);
    } catch (const Error& error) {
      cause = error.what();
    }
  }
  fail(CL_INVALID_VALUE, "cannot open the buffer named ", name, ": ", cause,
       "; a dma-buf needs no privilege (clCreateBufferFromFdINTEL)");
}

}  // namespace cruller::drm

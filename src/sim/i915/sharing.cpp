// Objects that pass between clients: as dma-bufs, or by their global names.
#include <fcntl.h>

#include <cerrno>

#include "sim/i915/node.h"

namespace cruller::sim {

int Node::import_object(drm_prime_handle& request) {
  if (fcntl(request.fd, F_GETFD) < 0) return EBADF;
  std::shared_ptr<Pages> pages = Pages::import(request.fd);
  if (!pages) return EINVAL;
  for (const auto& [handle, object] : objects_) {
    if (object.pages == pages) return request.handle = handle, 0;
  }
  return add_object(std::move(pages), request.handle);
}

int Node::export_object(drm_prime_handle& request) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  if (object->pages->file() < 0) return EINVAL;
  // Without DRM_RDWR, a dma-buf can be mapped only for reading.
  request.fd = ::open(concat("/proc/self/fd/", object->pages->file()).c_str(),
                      static_cast<int>(request.flags & (DRM_RDWR | DRM_CLOEXEC)));
  return request.fd < 0 ? errno : 0;
}

int Node::name_object(drm_gem_flink& request) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  request.name = object->pages->name();
  return request.name ? 0 : EINVAL;
}

int Node::open_object(drm_gem_open& request) {
  std::shared_ptr<Pages> pages = Pages::find_named(request.name);
  if (!pages) return ENOENT;
  request.size = pages->size;
  return add_object(std::move(pages), request.handle);
}

}  // namespace cruller::sim

// Objects that pass between clients: as dma-bufs, or by their global names.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>

#include "sim/i915/node.h"

namespace cruller::sim {

int Node::import_object(drm_prime_handle& request) {
  struct stat status{};
  if (fstat(request.fd, &status) != 0) return EBADF;
  for (const auto& [handle, object] : objects_) {
    // A named object belongs to another client, since all of a process's clients share one simulated node.
    if (object.shared && object.shared->inode == status.st_ino && !object.shared->name)
      return request.handle = handle, 0;
  }
  return add_shared_object(request.fd, request.handle);
}

int Node::add_shared_object(int descriptor, uint32_t& handle) {
  struct stat status{};
  fstat(descriptor, &status);
  const uint64_t size = align_up(status.st_size, page_size);
  // A descriptor's mode binds the processor's mappings, but not the GPU's page tables.
  const int writable = ::open(("/proc/self/fd/" + std::to_string(descriptor)).c_str(), O_RDWR | O_CLOEXEC);
  void* host = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, writable < 0 ? descriptor : writable, 0);
  if (writable >= 0) close(writable);
  if (host == MAP_FAILED) return EINVAL;
  handle = next_handle_++;
  objects_[handle] = {.host = static_cast<uint8_t*>(host),
                      .size = size,
                      .shared = SharedFile{fcntl(descriptor, F_DUPFD_CLOEXEC, 0), status.st_ino}};
  return 0;
}

int Node::export_object(drm_prime_handle& request) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  if (!object->shared) return EINVAL;
  request.fd = fcntl(object->shared->descriptor, request.flags & DRM_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
  return request.fd < 0 ? errno : 0;
}

int Node::name_object(drm_gem_flink& request) {
  Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  if (!object->shared) return EINVAL;
  if (!object->shared->name) object->shared->name = next_handle_++;
  request.name = object->shared->name;
  return 0;
}

int Node::open_object(drm_gem_open& request) {
  for (const auto& [handle, object] : objects_) {
    if (!object.shared || !request.name || object.shared->name != request.name) continue;
    request.size = object.size;
    return add_shared_object(object.shared->descriptor, request.handle);
  }
  return ENOENT;
}

}  // namespace cruller::sim

// Buffer objects.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "sim/i915/node.h"

namespace cruller::sim {

Node::Object* Node::find_object(uint32_t handle) {
  const auto found = objects_.find(handle);
  return found == objects_.end() ? nullptr : &found->second;
}

void* Node::map_object(const Object& object, uint64_t offset, uint64_t size) const {
  if (!object.file_offset || offset + size > object.size) {
    errno = EINVAL;
    return MAP_FAILED;
  }
  return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_,
              static_cast<off_t>(*object.file_offset + offset));
}

void* Node::map(size_t size, uint64_t offset) {
  const std::lock_guard lock(mutex_);
  for (const auto& [handle, object] : objects_) {
    if (object.file_offset == offset) return map_object(object, 0, size);
  }
  errno = EINVAL;
  return MAP_FAILED;
}

int Node::create_object(drm_i915_gem_create& request) {
  if (request.size == 0) return EINVAL;
  Object object{.size = align_up(request.size, page_size), .file_offset = file_size_};
  object.caching = chip_.low_power ? I915_CACHING_NONE : I915_CACHING_CACHED;
  if (ftruncate(file_, static_cast<off_t>(file_size_ + object.size)) != 0) return ENOMEM;
  void* host = map_object(object, 0, object.size);
  if (host == MAP_FAILED) return ENOMEM;
  object.host = static_cast<uint8_t*>(host);
  file_size_ += object.size;
  request.size = object.size;
  request.handle = next_handle_++;
  objects_[request.handle] = object;
  return 0;
}

int Node::create_user_object(drm_i915_gem_userptr& request) {
  if (request.user_size == 0 || (request.user_ptr | request.user_size) % page_size != 0) return EINVAL;
  const bool read_only = request.flags & I915_USERPTR_READ_ONLY;
  if ((request.flags & I915_USERPTR_UNSYNCHRONIZED) || (read_only && chip_.version < 80)) return ENODEV;
  request.handle = next_handle_++;
  objects_[request.handle] = {.host = reinterpret_cast<uint8_t*>(request.user_ptr),
                              .size = request.user_size,
                              .caching = I915_CACHING_CACHED,
                              .read_only = read_only};
  return 0;
}

int Node::close_object(drm_gem_close& request) {
  const Object* object = find_object(request.handle);
  if (!object) return EINVAL;
  if (object->file_offset) {
    munmap(object->host, object->size);
    fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(*object->file_offset),
              static_cast<off_t>(object->size));
  }
  if (object->shared) {
    munmap(object->host, object->size);
    close(object->shared->descriptor);
  }
  objects_.erase(request.handle);
  return 0;
}

int Node::map_through_cpu(drm_i915_gem_mmap& request) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  void* mapped = map_object(*object, request.offset, request.size);
  if (mapped == MAP_FAILED) return errno;
  request.addr_ptr = reinterpret_cast<uintptr_t>(mapped);
  return 0;
}

int Node::get_map_offset(drm_i915_gem_mmap_gtt& request) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  if (!object->file_offset) return ENODEV;
  request.offset = *object->file_offset;
  return 0;
}

int Node::copy_object(const drm_i915_gem_pwrite& request, bool write) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  if (request.offset > object->size || request.size > object->size - request.offset) return EINVAL;
  auto* user = reinterpret_cast<uint8_t*>(request.data_ptr);
  uint8_t* own = object->host + request.offset;
  std::memcpy(write ? own : user, write ? user : own, request.size);
  return 0;
}

int Node::set_tiling(drm_i915_gem_set_tiling& request) {
  Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  if (request.tiling_mode > I915_TILING_Y) return EINVAL;
  if (request.tiling_mode != I915_TILING_NONE &&
      request.stride % (request.tiling_mode == I915_TILING_X ? 512 : 128) != 0)
    return EINVAL;
  object->tiling = request.tiling_mode;
  request.swizzle_mode = I915_BIT_6_SWIZZLE_NONE;
  return 0;
}

int Node::get_tiling(drm_i915_gem_get_tiling& request) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  request.tiling_mode = object->tiling;
  request.swizzle_mode = request.phys_swizzle_mode = I915_BIT_6_SWIZZLE_NONE;
  return 0;
}

int Node::set_caching(drm_i915_gem_caching& request) {
  Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  object->caching = request.caching;
  return 0;
}

int Node::get_caching(drm_i915_gem_caching& request) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  request.caching = object->caching;
  return 0;
}

int Node::get_busy(drm_i915_gem_busy& request) {
  request.busy = 0;
  return find_object(request.handle) ? 0 : ENOENT;
}

int Node::advise(drm_i915_gem_madvise& request) {
  request.retained = 1;
  return find_object(request.handle) ? 0 : ENOENT;
}

}  // namespace cruller::sim

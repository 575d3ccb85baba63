// Buffer objects.
#include <sys/mman.h>

#include <cerrno>

#include "sim/i915/node.h"

namespace cruller::sim {
namespace {

/// An offset for `mmap` is a handle and this bit, above the bits of a page.
constexpr uint64_t through_aperture = 1 << 12;

void* map_file(int file, uint64_t offset, uint64_t size) {
  return mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, static_cast<off_t>(offset));
}

uint32_t swizzle_mode_of(const Pages& pages) {
  return !pages.swizzled                 ? I915_BIT_6_SWIZZLE_NONE
         : pages.tiling == I915_TILING_Y ? I915_BIT_6_SWIZZLE_9
                                         : I915_BIT_6_SWIZZLE_9_10;
}

}  // namespace

Node::Object* Node::find_object(uint32_t handle) {
  const auto found = objects_.find(handle);
  return found == objects_.end() ? nullptr : &found->second;
}

int Node::add_object(std::shared_ptr<Pages> pages, uint32_t& handle) {
  objects_[handle = next_handle_++] = {std::move(pages)};
  return 0;
}

int Node::settle_object(uint32_t handle) {
  const Object* object = find_object(handle);
  if (!object) return ENOENT;
  object->pages->settle();
  return 0;
}

void* Node::map(size_t size, uint64_t offset) {
  const std::lock_guard lock(mutex_);
  const Object* object = find_object(offset / (2 * through_aperture));
  errno = EINVAL;
  if (!object || size > object->pages->size) return MAP_FAILED;
  return map_file(offset & through_aperture ? object->pages->aperture_file() : object->pages->file(), 0, size);
}

int Node::create_object(drm_i915_gem_create& request) {
  if (request.size == 0) return EINVAL;
  request.size = align_up(request.size, page_size);
  auto pages = Pages::create(request.size);
  if (!pages) return ENOMEM;
  pages->caching = chip_.low_power ? I915_CACHING_NONE : I915_CACHING_CACHED;
  return add_object(std::move(pages), request.handle);
}

int Node::create_user_object(drm_i915_gem_userptr& request) {
  if (request.user_size == 0 || (request.user_ptr | request.user_size) % page_size != 0) return EINVAL;
  const bool read_only = request.flags & I915_USERPTR_READ_ONLY;
  if ((request.flags & I915_USERPTR_UNSYNCHRONIZED) || (read_only && chip_.version < 80)) return ENODEV;
  add_object(Pages::borrow(reinterpret_cast<uint8_t*>(request.user_ptr), request.user_size), request.handle);
  objects_[request.handle].pages->caching = I915_CACHING_CACHED;
  objects_[request.handle].read_only = read_only;
  return 0;
}

int Node::close_object(drm_gem_close& request) { return objects_.erase(request.handle) ? 0 : EINVAL; }

int Node::map_through_cpu(drm_i915_gem_mmap& request) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  if (object->pages->is_borrowed || request.offset + request.size > object->pages->size) return EINVAL;
  void* mapped = map_file(object->pages->file(), request.offset, request.size);
  if (mapped == MAP_FAILED) return errno;
  request.addr_ptr = reinterpret_cast<uintptr_t>(mapped);
  return 0;
}

int Node::get_map_offset(drm_i915_gem_mmap_offset& request, bool has_flags) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  if (object->pages->is_borrowed) return ENODEV;
  request.offset =
      (2 * uint64_t{request.handle} + (!has_flags || request.flags == I915_MMAP_OFFSET_GTT)) * through_aperture;
  return 0;
}

int Node::copy_object(const drm_i915_gem_pwrite& request, bool write) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  Pages& pages = *object->pages;
  if (request.offset > pages.size || request.size > pages.size - request.offset) return EINVAL;
  auto* user = reinterpret_cast<uint8_t*>(request.data_ptr);
  uint8_t* own = pages.host + request.offset;
  pages.settle();
  pages.is_blank &= !write;
  std::memcpy(write ? own : user, write ? user : own, request.size);
  return 0;
}

int Node::set_tiling(drm_i915_gem_set_tiling& request) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  const bool tiled = request.tiling_mode != I915_TILING_NONE;
  if (request.tiling_mode > I915_TILING_Y ||
      (tiled && request.stride % (request.tiling_mode == I915_TILING_X ? 512 : 128) != 0))
    return EINVAL;
  Pages& pages = *object->pages;
  pages.tiling = request.tiling_mode;
  pages.stride = tiled ? request.stride : 0;
  pages.swizzled = tiled && chip_.swizzles();
  request.swizzle_mode = swizzle_mode_of(pages);
  return 0;
}

int Node::get_tiling(drm_i915_gem_get_tiling& request) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  request.tiling_mode = object->pages->tiling;
  request.swizzle_mode = request.phys_swizzle_mode = swizzle_mode_of(*object->pages);
  return 0;
}

int Node::set_caching(drm_i915_gem_caching& request) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  object->pages->caching = request.caching;
  return 0;
}

int Node::get_caching(drm_i915_gem_caching& request) {
  const Object* object = find_object(request.handle);
  if (!object) return ENOENT;
  request.caching = object->pages->caching;
  return 0;
}

int Node::get_busy(drm_i915_gem_busy& request) {
  request.busy = 0;
  return settle_object(request.handle);
}

int Node::advise(drm_i915_gem_madvise& request) {
  request.retained = 1;
  return find_object(request.handle) ? 0 : ENOENT;
}

}  // namespace cruller::sim

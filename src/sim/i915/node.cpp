#include "sim/i915/node.h"

#include <algorithm>
#include <cerrno>

namespace cruller::sim {

std::unique_ptr<Simulator> Simulator::open(std::string_view chip) {
  const Chip* found = find_chip(chip);
  if (!found) return nullptr;
  auto node = std::make_unique<Node>(*found);
  node->set_conditions(Conditions::from_environment());
  return node;
}

std::vector<std::string_view> Simulator::chip_names() {
  std::vector<std::string_view> names(chips.size());
  std::ranges::transform(chips, names.begin(), &Chip::name);
  return names;
}

int Node::ioctl(unsigned long request, void* argument) {
  const std::lock_guard lock(mutex_);
  int error = injector_ ? injector_(request) : 0;
  hang_injected_ = error == inject_hang;
  if (error <= 0) error = argument ? dispatch(request, argument) : EFAULT;
  if (error == 0) return 0;
  errno = error;
  return -1;
}

int Node::dispatch(unsigned long request, void* argument) {
  // As in the kernel, the number alone picks the handler: requests have grown, and some come in two directions.
  switch (_IOC_NR(request)) {
    case _IOC_NR(DRM_IOCTL_VERSION): return call(&Node::version, argument);
    case _IOC_NR(DRM_IOCTL_GET_CAP): return call(&Node::get_capability, argument);
    case _IOC_NR(DRM_IOCTL_I915_GETPARAM): return call(&Node::get_parameter, argument);
    case _IOC_NR(DRM_IOCTL_I915_QUERY): return call(&Node::query, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_GET_APERTURE): return call(&Node::get_aperture, argument);
    case _IOC_NR(DRM_IOCTL_I915_REG_READ): return call(&Node::read_register, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_CREATE): return call(&Node::create_context, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_DESTROY): return call(&Node::destroy_context, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM): return call(&Node::get_context_parameter, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM): return call(&Node::set_context_parameter, argument);
    case _IOC_NR(DRM_IOCTL_I915_GET_RESET_STATS): return call(&Node::get_reset_stats, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_CREATE): return call(&Node::create_object, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_USERPTR): return call(&Node::create_user_object, argument);
    case _IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE): return call(&Node::import_object, argument);
    case _IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD): return call(&Node::export_object, argument);
    case _IOC_NR(DRM_IOCTL_GEM_FLINK): return call(&Node::name_object, argument);
    case _IOC_NR(DRM_IOCTL_GEM_OPEN): return call(&Node::open_object, argument);
    case _IOC_NR(DRM_IOCTL_GEM_CLOSE): return call(&Node::close_object, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_MMAP): return call(&Node::map_through_cpu, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_MMAP_GTT):
      return get_map_offset(*static_cast<drm_i915_gem_mmap_offset*>(argument),
                            request == DRM_IOCTL_I915_GEM_MMAP_OFFSET);
    case _IOC_NR(DRM_IOCTL_I915_GEM_PREAD): return copy_object(load<drm_i915_gem_pwrite>(argument), false);
    case _IOC_NR(DRM_IOCTL_I915_GEM_PWRITE): return copy_object(load<drm_i915_gem_pwrite>(argument), true);
    case _IOC_NR(DRM_IOCTL_I915_GEM_SET_TILING): return call(&Node::set_tiling, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_GET_TILING): return call(&Node::get_tiling, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_SET_CACHING): return call(&Node::set_caching, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_GET_CACHING): return call(&Node::get_caching, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_BUSY): return call(&Node::get_busy, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_MADVISE): return call(&Node::advise, argument);
    case _IOC_NR(DRM_IOCTL_I915_GEM_WAIT):  // Every batch has ended by the time that EXECBUFFER2 returns.
    case _IOC_NR(DRM_IOCTL_I915_GEM_SET_DOMAIN):
    case _IOC_NR(DRM_IOCTL_I915_GEM_SW_FINISH): return settle_object(load<uint32_t>(argument));
    case _IOC_NR(DRM_IOCTL_I915_GEM_EXECBUFFER2): return call(&Node::execute, argument);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_CREATE): return call(&Node::create_sync, argument);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_DESTROY): return call(&Node::destroy_sync, argument);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_WAIT): return call(&Node::wait_for_syncs, argument);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_RESET): return set_syncs(load<drm_syncobj_array>(argument), false);
    case _IOC_NR(DRM_IOCTL_SYNCOBJ_SIGNAL): return set_syncs(load<drm_syncobj_array>(argument), true);
    default: return EINVAL;
  }
}

Counters Node::counters() const {
  const std::lock_guard lock(mutex_);
  return counters_;
}

std::string Node::last_fault() const {
  const std::lock_guard lock(mutex_);
  return last_fault_;
}

size_t Node::open_handles() const {
  const std::lock_guard lock(mutex_);
  return objects_.size() + syncs_.size() + contexts_.size() - 1;
}

void Node::set_conditions(const Conditions& conditions) {
  const std::lock_guard lock(mutex_);
  conditions_ = conditions;
  chance_ = Chance(conditions.seed);
  chip_.waived = conditions.waived;
}

void Node::set_injector(Injector injector) {
  const std::lock_guard lock(mutex_);
  injector_ = std::move(injector);
}

void Node::set_tracer(Tracer tracer) {
  const std::lock_guard lock(mutex_);
  tracer_ = std::move(tracer);
}

}  // namespace cruller::sim

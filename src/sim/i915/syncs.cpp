#include <cerrno>

#include "sim/i915/node.h"

namespace cruller::sim {

int Node::create_sync(drm_syncobj_create& request) {
  request.handle = next_handle_++;
  syncs_[request.handle] = request.flags & DRM_SYNCOBJ_CREATE_SIGNALED;
  return 0;
}

int Node::destroy_sync(drm_syncobj_destroy& request) { return syncs_.erase(request.handle) ? 0 : EINVAL; }

int Node::wait_for_syncs(drm_syncobj_wait& request) {
  size_t signalled = 0;
  const auto handles = user_array<uint32_t>(request.handles, request.count_handles);
  for (size_t i = handles.size(); i-- > 0;) {
    if (!syncs_.contains(handles[i])) return ENOENT;
    if (!syncs_[handles[i]]) continue;
    ++signalled;
    request.first_signaled = i;
  }
  if (signalled >= (request.flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL ? handles.size() : 1)) return 0;
  return request.flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT ? ETIME : EINVAL;
}

int Node::set_syncs(const drm_syncobj_array& request, bool signalled) {
  for (const uint32_t handle : user_array<uint32_t>(request.handles, request.count_handles)) {
    if (!syncs_.contains(handle)) return ENOENT;
    syncs_[handle] = signalled;
  }
  return 0;
}

}  // namespace cruller::sim

#include <algorithm>
#include <cerrno>

#include "sim/i915/node.h"

namespace cruller::sim {

int Node::create_context(drm_i915_gem_context_create& request) {
  constexpr unsigned banned_score = 9;
  if (ban_score_ >= banned_score) return EIO;
  request.ctx_id = next_handle_++;
  contexts_[request.ctx_id];
  return 0;
}

int Node::destroy_context(drm_i915_gem_context_destroy& request) {
  return request.ctx_id != 0 && contexts_.erase(request.ctx_id) ? 0 : ENOENT;
}

int Node::get_context_parameter(drm_i915_gem_context_param& request) {
  if (!contexts_.contains(request.ctx_id)) return ENOENT;
  const auto& parameters = contexts_[request.ctx_id].parameters;
  if (request.param != I915_CONTEXT_PARAM_GTT_SIZE && !parameters.contains(request.param)) return EINVAL;
  request.value =
      request.param == I915_CONTEXT_PARAM_GTT_SIZE ? chip_.address_space_size : parameters.at(request.param);
  return 0;
}

int Node::set_context_parameter(drm_i915_gem_context_param& request) {
  if (!contexts_.contains(request.ctx_id)) return ENOENT;
  constexpr std::array<uint64_t, 4> settable = {I915_CONTEXT_PARAM_RECOVERABLE, I915_CONTEXT_PARAM_BANNABLE,
                                                I915_CONTEXT_PARAM_PRIORITY, I915_CONTEXT_PARAM_NO_ERROR_CAPTURE};
  if (!std::ranges::count(settable, request.param)) return EINVAL;
  contexts_[request.ctx_id].parameters[request.param] = request.value;
  return 0;
}

int Node::get_reset_stats(drm_i915_reset_stats& request) {
  if (!contexts_.contains(request.ctx_id)) return ENOENT;
  request.reset_count = request.batch_pending = 0;
  request.batch_active = contexts_[request.ctx_id].hangs.size();
  return 0;
}

/// As `mark_guilty` does, in Linux's intel_reset.c.
void Node::blame(Context& context) {
  using namespace std::chrono_literals;
  const Time now = std::chrono::steady_clock::now();
  const auto recoverable = context.parameters.find(I915_CONTEXT_PARAM_RECOVERABLE);
  context.banned = (recoverable != context.parameters.end() && !recoverable->second) ||
                   (context.hangs.size() >= 2 && now - context.hangs.end()[-2] < 120s);
  context.hangs.push_back(now);
  context.state = {};
  ban_score_ += 3 * context.banned + (now - std::exchange(last_hang_, now) < 60s);
}

}  // namespace cruller::sim

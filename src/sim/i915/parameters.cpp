// What the node says of itself.
#include <algorithm>
#include <cerrno>

#include "sim/i915/node.h"

namespace cruller::sim {

int Node::version(drm_version& request) {
  const auto answer = [](std::string_view text, char* to, __kernel_size_t& size) {
    if (to) std::memcpy(to, text.data(), std::min<size_t>(size, text.size()));
    size = text.size();
  };
  request.version_major = 1;
  request.version_minor = 6;
  request.version_patchlevel = 0;
  answer("i915", request.name, request.name_len);
  answer("20201103", request.date, request.date_len);
  answer("Intel Graphics (simulated)", request.desc, request.desc_len);
  return 0;
}

int Node::get_capability(drm_get_cap& request) {
  request.value = request.capability == DRM_CAP_SYNCOBJ;
  return 0;
}

int Node::get_parameter(drm_i915_getparam& request) {
  const bool gen8 = chip_.version >= 80;
  constexpr unsigned unknown = ~0U;  // i915 knows the topology only from Gen8.
  constexpr unsigned scheduler_with_preemption =
      I915_SCHEDULER_CAP_ENABLED | I915_SCHEDULER_CAP_PRIORITY | I915_SCHEDULER_CAP_PREEMPTION;
  const std::pair<int, unsigned> answers[] = {
      {I915_PARAM_CHIPSET_ID, chip_.pci_id},
      {I915_PARAM_REVISION, 11},
      {I915_PARAM_EU_TOTAL, gen8 ? chip_.eus : unknown},
      {I915_PARAM_SUBSLICE_TOTAL, gen8 ? chip_.subslices : unknown},
      {I915_PARAM_SLICE_MASK, gen8 ? 1 : unknown},
      {I915_PARAM_SUBSLICE_MASK, gen8 ? low_mask(chip_.subslices) : unknown},
      {I915_PARAM_HAS_LLC, !chip_.low_power},
      {I915_PARAM_HAS_ALIASING_PPGTT, gen8 ? I915_GEM_PPGTT_FULL : I915_GEM_PPGTT_ALIASING},
      {I915_PARAM_CMD_PARSER_VERSION, gen8 ? 0 : 10},
      {I915_PARAM_CS_TIMESTAMP_FREQUENCY, chip_.timestamp_frequency()},
      {I915_PARAM_MMAP_VERSION, 1},
      {I915_PARAM_MMAP_GTT_VERSION, 4},
      {I915_PARAM_HAS_EXECBUF2, 1},
      {I915_PARAM_HAS_WAIT_TIMEOUT, 1},
      {I915_PARAM_HAS_EXEC_SOFTPIN, 1},
      {I915_PARAM_HAS_EXEC_NO_RELOC, 1},
      {I915_PARAM_HAS_EXEC_HANDLE_LUT, 1},
      {I915_PARAM_HAS_EXEC_BATCH_FIRST, 1},
      {I915_PARAM_HAS_EXEC_ASYNC, 1},
      {I915_PARAM_HAS_EXEC_FENCE_ARRAY, 1},
      {I915_PARAM_HAS_CONTEXT_ISOLATION, 1},
      {I915_PARAM_HAS_POOLED_EU, 0},
      {I915_PARAM_HAS_SCHEDULER, chip_.version < 90 ? 0 : scheduler_with_preemption},
      // The media drivers insist on these engines, though nothing here runs on them.
      {I915_PARAM_HAS_BSD, 1},
      {I915_PARAM_HAS_BLT, 1},
      {I915_PARAM_HAS_VEBOX, chip_.version >= 75},
      {I915_PARAM_HAS_RELAXED_FENCING, 1},
      {I915_PARAM_NUM_FENCES_AVAIL, 16},
  };
  for (const auto& [parameter, value] : answers) {
    if (parameter != request.param) continue;
    if (value == unknown) return ENODEV;
    *request.value = static_cast<int>(value);
    return 0;
  }
  return EINVAL;
}

int Node::query(drm_i915_query& request) {
  for (drm_i915_query_item& item : user_array<drm_i915_query_item>(request.items_ptr, request.num_items))
    item.length = -EINVAL;
  return 0;
}

int Node::get_aperture(drm_i915_gem_get_aperture& request) {
  request.aper_size = request.aper_available_size = std::min<uint64_t>(chip_.address_space_size, 1ULL << 32);
  return 0;
}

int Node::read_register(drm_i915_reg_read& request) {
  constexpr uint64_t timestamp = 0x2358;
  if ((request.offset & ~1ULL) != timestamp) return EINVAL;
  request.val = timestamp_after(counters_, chip_);
  return 0;
}

}  // namespace cruller::sim

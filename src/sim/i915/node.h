// The render node: i915's ioctls, as libdrm's i915_drm.h describes them.
#pragma once

#include <i915_drm.h>

#include <chrono>
#include <map>
#include <mutex>

#include "sim/commands/streamer.h"
#include "sim/i915/pages.h"
#include "sim/simulator.h"

namespace cruller::sim {

/// Each handler returns 0 or an `errno` value.
class Node final : public Simulator {
 public:
  explicit Node(const Chip& chip) : chip_(chip) { contexts_[0]; }

  int ioctl(unsigned long request, void* argument) override;
  void* map(size_t size, uint64_t offset) override;
  Counters counters() const override;
  std::string last_fault() const override;
  size_t open_handles() const override;
  void set_conditions(const Conditions& conditions) override;
  void set_injector(Injector injector) override;
  void set_tracer(Tracer tracer) override;

 private:
  static constexpr uint64_t page_size = 4096;

  struct Object {
    std::shared_ptr<Pages> pages;
    uint64_t address = 0;  ///< 0 until it is first bound, and once another has had its place.
    bool read_only = false;
  };

  using Time = std::chrono::steady_clock::time_point;

  struct Context {
    ContextState state;
    std::map<uint64_t, uint64_t> parameters;
    std::vector<Time> hangs;
    bool banned = false;
  };

  int dispatch(unsigned long request, void* argument);
  template <class Argument>
  int call(int (Node::*handler)(Argument&), void* argument) {
    return (this->*handler)(*static_cast<Argument*>(argument));
  }

  // parameters.cpp
  int version(drm_version& request);
  int get_capability(drm_get_cap& request);
  int get_parameter(drm_i915_getparam& request);
  int query(drm_i915_query& request);
  int get_aperture(drm_i915_gem_get_aperture& request);
  int read_register(drm_i915_reg_read& request);

  // contexts.cpp
  int create_context(drm_i915_gem_context_create& request);
  int destroy_context(drm_i915_gem_context_destroy& request);
  int get_context_parameter(drm_i915_gem_context_param& request);
  int set_context_parameter(drm_i915_gem_context_param& request);
  int get_reset_stats(drm_i915_reset_stats& request);
  void blame(Context& context);

  // objects.cpp
  Object* find_object(uint32_t handle);
  int add_object(std::shared_ptr<Pages> pages, uint32_t& handle);
  int settle_object(uint32_t handle);
  int create_object(drm_i915_gem_create& request);
  int create_user_object(drm_i915_gem_userptr& request);
  int close_object(drm_gem_close& request);
  int map_through_cpu(drm_i915_gem_mmap& request);
  int get_map_offset(drm_i915_gem_mmap_offset& request, bool has_flags);
  int copy_object(const drm_i915_gem_pwrite& request, bool write);
  int set_tiling(drm_i915_gem_set_tiling& request);
  int get_tiling(drm_i915_gem_get_tiling& request);
  int set_caching(drm_i915_gem_caching& request);
  int get_caching(drm_i915_gem_caching& request);
  int get_busy(drm_i915_gem_busy& request);
  int advise(drm_i915_gem_madvise& request);

  // syncs.cpp
  int create_sync(drm_syncobj_create& request);
  int destroy_sync(drm_syncobj_destroy& request);
  int wait_for_syncs(drm_syncobj_wait& request);
  int set_syncs(const drm_syncobj_array& request, bool signalled);

  // sharing.cpp
  int import_object(drm_prime_handle& request);
  int export_object(drm_prime_handle& request);
  int name_object(drm_gem_flink& request);
  int open_object(drm_gem_open& request);

  // execbuffer.cpp
  int execute(drm_i915_gem_execbuffer2& request);
  void bind_objects(std::span<drm_i915_gem_exec_object2> entries, Memory& memory);
  uint64_t free_address(uint64_t size, uint64_t alignment) const;
  void relocate(std::span<drm_i915_gem_exec_object2> entries, bool by_index);

  Chip chip_;
  Conditions conditions_;
  Chance chance_{0};
  mutable std::recursive_mutex mutex_;
  unsigned ban_score_ = 0;
  Time last_hang_ = std::chrono::steady_clock::now();
  uint32_t next_handle_ = 1;
  std::map<uint32_t, Object> objects_;
  std::map<uint32_t, Context> contexts_;
  std::map<uint32_t, bool> syncs_;  ///< Whether each is signalled.
  Counters counters_;
  std::string last_fault_;
  Injector injector_;
  bool hang_injected_ = false;
  Tracer tracer_;
};

template <class T>
std::span<T> user_array(uint64_t pointer, size_t count) {
  return {reinterpret_cast<T*>(pointer), count};
}

}  // namespace cruller::sim

// OpenCL C 3.0, 6.15.16 and 6.15.19. A sub-group is a thread. A work-group's threads each reduce their own lanes, and
// then share their totals through local memory.
#include "gen/gen.h"

__attribute__((weak)) uint __cruller_sub_group_width(void) { return LANES; }
__attribute__((weak)) uint __cruller_shuffle(uint x, uint lane) { return __cruller_gen_shuffle(x, lane); }
__attribute__((weak)) uint __cruller_ballot(bool predicate) { return __cruller_gen_reduce((uint)predicate << __cruller_gen_lane_id(), ADD); }
uint BUILT_IN get_sub_group_local_id() { return __cruller_gen_lane_id(); }
uint BUILT_IN get_sub_group_id() { return thread_index(); }
uint BUILT_IN get_num_sub_groups() { return threads_for(group_volume(LOCAL_SIZE)); }
uint BUILT_IN get_enqueued_num_sub_groups() { return threads_for(group_volume(GROUP_SIZE)); }

#define REDUCE(T, name, reduction) \
  T BUILT_IN sub_group_reduce_##name(T x) { return as_##T(__cruller_gen_reduce(as_uint(x), reduction)); }
#define REDUCTIONS(T, add_, min_, max_) REDUCE(T, add, add_) REDUCE(T, min, min_) REDUCE(T, max, max_)
REDUCTIONS(int, ADD, SIGNED_MIN, SIGNED_MAX)
REDUCTIONS(uint, ADD, UNSIGNED_MIN, UNSIGNED_MAX)
REDUCTIONS(float, FLOAT_ADD, FLOAT_MIN, FLOAT_MAX)

#define SCRATCH(T) ((local T*)(ulong)__cruller_gen_group_scratch())
#define SUM(a, b) ((a) + (b))

#define OPERATION(T, name, identity, combine)                                              \
  /* Combines the totals of the first `count` threads. */                                  \
  HELPER T across_##name(T own_total, uint count) {                                        \
    SCRATCH(T)[thread_index()] = own_total;                                                \
    __cruller_gen_barrier();                                                               \
    T total = identity;                                                                    \
    for (uint i = 0; i != count; ++i) total = combine(total, SCRATCH(T)[i]);               \
    __cruller_gen_barrier();                                                               \
    return total;                                                                          \
  }                                                                                        \
  T BUILT_IN work_group_reduce_##name(T x) {                                               \
    const uint threads = threads_for(group_volume(LOCAL_SIZE));                            \
    __builtin_assume(threads != 0);                                                        \
    return across_##name(sub_group_reduce_##name(x), threads);                             \
  }                                                                                        \
  T BUILT_IN work_group_scan_inclusive_##name(T x) {                                       \
    const T before = across_##name(sub_group_reduce_##name(x), thread_index());            \
    return combine(before, sub_group_scan_inclusive_##name(x));                            \
  }                                                                                        \
  T BUILT_IN work_group_scan_exclusive_##name(T x) {                                       \
    const T before = across_##name(sub_group_reduce_##name(x), thread_index());            \
    return combine(before, sub_group_scan_exclusive_##name(x));                            \
  }
#define COLLECTIVES(T, lowest, highest)                                                    \
  OPERATION(T, add, 0, SUM) OPERATION(T, min, highest, min) OPERATION(T, max, lowest, max) \
  T BUILT_IN work_group_broadcast(T value, size_t x, size_t y, size_t z) {                 \
    if (get_local_id(0) == x & get_local_id(1) == y & get_local_id(2) == z) *SCRATCH(T) = value; \
    __cruller_gen_barrier();                                                               \
    const T shared = *SCRATCH(T);                                                          \
    __cruller_gen_barrier();                                                               \
    return shared;                                                                         \
  }
#define OF_INTEGERS(T) COLLECTIVES(T, LOWEST(T), HIGHEST(T))
OF_INTEGERS(int) OF_INTEGERS(uint) OF_INTEGERS(long) OF_INTEGERS(ulong)
COLLECTIVES(float, -INFINITY, INFINITY) COLLECTIVES(double, -INFINITY, INFINITY)

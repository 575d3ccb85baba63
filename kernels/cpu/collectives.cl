// OpenCL C 3.0, 6.15.16 and 6.15.9: work-group collectives and fences, on a CPU, where one thread runs a whole group.
#include "library.h"

// In the order of `Combine` in the back end's collectives.h.
enum { ADD, SIGNED_MIN, SIGNED_MAX, UNSIGNED_MIN, UNSIGNED_MAX };

#define OPERATION(T, name, operation, combined)                                                       \
  T BUILT_IN work_group_reduce_##name(T x) { return __cruller_group_reduce(x, operation); }           \
  T BUILT_IN work_group_scan_exclusive_##name(T x) { return __cruller_group_scan(x, operation); }     \
  T BUILT_IN work_group_scan_inclusive_##name(T x) {                                                  \
    const T before = __cruller_group_scan(x, operation);                                              \
    return combined;                                                                                  \
  }
#define COLLECTIVES(T, U)                                                                             \
  T PRIMITIVE __cruller_group_reduce(T x, int operation);                                             \
  T PRIMITIVE __cruller_group_scan(T x, int operation);                                               \
  OPERATION(T, add, ADD, before + x)                                                                  \
  OPERATION(T, min, IS_SIGNED(T) ? SIGNED_MIN : UNSIGNED_MIN, x < before ? x : before)                \
  OPERATION(T, max, IS_SIGNED(T) ? SIGNED_MAX : UNSIGNED_MAX, x > before ? x : before)                \
  T BUILT_IN work_group_broadcast(T value, size_t x, size_t y, size_t z) {                            \
    const bool is_source = get_local_id(0) == x & get_local_id(1) == y & get_local_id(2) == z;        \
    return as_##T((U)work_group_reduce_add(is_source ? as_##U(value) : 0u));                          \
  }
COLLECTIVES(uint, uint)
COLLECTIVES(int, uint)
COLLECTIVES(ulong, ulong)
COLLECTIVES(long, ulong)
COLLECTIVES(float, uint)
COLLECTIVES(double, ulong)

// No other thread sees a group's local memory, and on Arm a fence between threads is slow.
#define FENCE(name, order)                                          \
  void BUILT_IN name(cl_mem_fence_flags flags) {                    \
    if (flags == CLK_LOCAL_MEM_FENCE) __atomic_signal_fence(order); \
    else __atomic_thread_fence(order);                              \
  }
FENCE(mem_fence, __ATOMIC_ACQ_REL)
FENCE(read_mem_fence, __ATOMIC_ACQUIRE)
FENCE(write_mem_fence, __ATOMIC_RELEASE)

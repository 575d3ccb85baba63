// OpenCL C 3.0, 6.15.16, 6.15.19 and 6.15.9. A sub-group is a warp. A work-group's warps each reduce their own lanes,
// and then share their totals through the start of shared memory.
#include "common/sub_groups.h"

#define WARP 32
#define EVERY_LANE ~0u  // Lanes that a short warp lacks count as having exited.
#define CONVERGENT __attribute__((convergent))
uint __cruller_ptx_shuffle(uint members, uint x, uint lane, uint last_lane) CONVERGENT;
uint __cruller_ptx_butterfly(uint members, uint x, uint distance, uint last_lane) CONVERGENT;
uint __cruller_ptx_reduce_add(uint x, uint members) CONVERGENT;
uint __cruller_ptx_reduce_min(uint x, uint members) CONVERGENT;
uint __cruller_ptx_reduce_max(uint x, uint members) CONVERGENT;
bool __cruller_ptx_has_reduce(void) __attribute__((const));
local void* __cruller_ptx_group_scratch(void) __attribute__((const));
void __cruller_ptx_fence_block(void);
void __cruller_ptx_fence_device(void);

__attribute__((weak)) uint __cruller_sub_group_width(void) { return WARP; }
__attribute__((weak)) uint __cruller_shuffle(uint x, uint lane) { return __cruller_ptx_shuffle(EVERY_LANE, x, lane, WARP - 1); }
uint BUILT_IN get_sub_group_local_id() { return (uint)get_local_linear_id() % WARP; }
uint BUILT_IN get_sub_group_id() { return (uint)get_local_linear_id() / WARP; }

void BUILT_IN mem_fence(cl_mem_fence_flags flags) { flags == CLK_LOCAL_MEM_FENCE ? __cruller_ptx_fence_block() : __cruller_ptx_fence_device(); }
void BUILT_IN read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
void BUILT_IN write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }

#define SUM(a, b) ((a) + (b))
#define BY_SCAN(name) sub_group_broadcast(sub_group_scan_inclusive_##name(x), get_sub_group_size() - 1)
// Flipping the sign bit puts signed numbers in unsigned order.
#define OF_WORDS(T, name, flip)                                                                              \
  T BUILT_IN sub_group_reduce_##name(T x) {                                                                  \
    return __cruller_ptx_has_reduce() ? __cruller_ptx_reduce_##name(x ^ flip, EVERY_LANE) ^ flip : BY_SCAN(name); \
  }
OF_WORDS(uint, add, 0) OF_WORDS(uint, min, 0) OF_WORDS(uint, max, 0)
OF_WORDS(int, add, 0) OF_WORDS(int, min, INT_MIN) OF_WORDS(int, max, INT_MIN)
#define OF_FLOATS(name, combine)                                                                             \
  float BUILT_IN sub_group_reduce_##name(float x) {                                                          \
    if (RARELY((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)) % WARP)) return BY_SCAN(name); \
    EACH_ELEMENT(5) x = combine(x, as_float(__cruller_ptx_butterfly(EVERY_LANE, as_uint(x), 1 << i, WARP - 1))); \
    return x;                                                                                                \
  }
OF_FLOATS(add, SUM) OF_FLOATS(min, fmin) OF_FLOATS(max, fmax)

#define SCRATCH(T) ((local T*)__cruller_ptx_group_scratch())
#define OPERATION(T, name, identity, combine)                                                                \
  /* Combines the totals of the first `count` warps. */                                                      \
  HELPER T across_##name(T x, uint count) {                                                                  \
    SCRATCH(T)[get_sub_group_id()] = sub_group_reduce_##name(x);                                             \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    T total = count > 0 ? SCRATCH(T)[0] : identity;                                                          \
    if (count > 1) total = combine(total, SCRATCH(T)[1]);                                                    \
    _Pragma("nounroll") for (uint i = 2; i < count; ++i) total = combine(total, SCRATCH(T)[i]);              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    return total;                                                                                            \
  }                                                                                                          \
  T BUILT_IN work_group_reduce_##name(T x) { return across_##name(x, max(get_num_sub_groups(), 1u)); }       \
  T BUILT_IN work_group_scan_inclusive_##name(T x) {                                                         \
    return combine(across_##name(x, get_sub_group_id()), sub_group_scan_inclusive_##name(x));                \
  }                                                                                                          \
  T BUILT_IN work_group_scan_exclusive_##name(T x) {                                                         \
    return combine(across_##name(x, get_sub_group_id()), sub_group_scan_exclusive_##name(x));                \
  }
#define COLLECTIVES(T, lowest, highest)                                                                      \
  OPERATION(T, add, 0, SUM) OPERATION(T, min, highest, min) OPERATION(T, max, lowest, max)                   \
  T BUILT_IN work_group_broadcast(T value, size_t x, size_t y, size_t z) {                                   \
    if (get_local_id(0) == x & get_local_id(1) == y & get_local_id(2) == z) *SCRATCH(T) = value;             \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    const T shared = *SCRATCH(T);                                                                            \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                            \
    return shared;                                                                                           \
  }
#define OF_INTEGERS(T) COLLECTIVES(T, LOWEST(T), HIGHEST(T))
OF_INTEGERS(int) OF_INTEGERS(uint) OF_INTEGERS(long) OF_INTEGERS(ulong)
COLLECTIVES(float, -INFINITY, INFINITY)
COLLECTIVES(double, -INFINITY, INFINITY)

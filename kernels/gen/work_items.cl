// OpenCL C 3.0, 6.15.1, 6.15.8 and 6.15.9: a work-item's ids, barriers and fences.
#include "gen/gen.h"

#define INPUT(first) __cruller_gen_input(first + D)
// The primitives take only constants, and a constant `d` leaves one of the three.
#define BY_DIMENSION(name, beyond, value)                                        \
  size_t BUILT_IN name(uint d) {                                                 \
    uint result = beyond;                                                        \
    _Pragma("unroll") for (uint D = 0; D < 3; ++D) {                             \
      const uint own = value;                                                    \
      result = d == D ? own : result;                                            \
    }                                                                            \
    return result;                                                               \
  }
BY_DIMENSION(get_global_offset, 0, INPUT(GLOBAL_OFFSET))
BY_DIMENSION(get_global_size, 1, INPUT(GLOBAL_SIZE))
BY_DIMENSION(get_enqueued_local_size, 1, INPUT(GROUP_SIZE))
BY_DIMENSION(get_num_groups, 1, INPUT(GROUP_COUNT))
BY_DIMENSION(get_local_size, 1, INPUT(LOCAL_SIZE))
BY_DIMENSION(get_local_id, 0, __cruller_gen_local_id(D))
BY_DIMENSION(get_group_id, 0, __cruller_gen_group_id(D) + INPUT(FIRST_GROUP))
BY_DIMENSION(get_global_id, 0, __cruller_gen_group_id(D) * INPUT(GROUP_SIZE) + INPUT(FIRST_ID) + __cruller_gen_local_id(D))
uint BUILT_IN get_work_dim() { return __cruller_gen_input(WORK_DIM); }
size_t BUILT_IN get_local_linear_id() { return (thread_index() << __cruller_gen_log2_lanes()) + __cruller_gen_lane_id(); }

// A thread's messages to local memory arrive in order, so only the rest needs a message.
HELPER void send_fences(cl_mem_fence_flags flags) {
  if (flags & ~CLK_LOCAL_MEM_FENCE) __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (flags & CLK_IMAGE_MEM_FENCE) __cruller_gen_image_fence();
}
void BUILT_IN mem_fence(cl_mem_fence_flags flags) {
  send_fences(flags);
  __cruller_gen_shuffle(0, 0);  // No instruction, but the optimiser moves no access across it.
}
void BUILT_IN read_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
void BUILT_IN write_mem_fence(cl_mem_fence_flags flags) { mem_fence(flags); }
void BUILT_IN barrier(cl_mem_fence_flags flags) {
  send_fences(flags);
  __cruller_gen_barrier();
}

__attribute__((weak)) global uchar* __cruller_printf_buffer(void) { return (global uchar*)(ulong)__cruller_gen_input(PRINTF_ADDRESS); }

// OpenCL C 3.0, 6.15.1, 6.15.8, 6.15.11 and 6.15.16: what a work-item knows of its group, and what a whole group does.
#include "library.h"

size_t BUILT_IN get_global_linear_id() {
  size_t id = 0;
  _Pragma("unroll") for (int d = 2; d >= 0; --d) id = id * get_global_size(d) + get_global_id(d) - get_global_offset(d);
  return id;
}
size_t BUILT_IN get_local_linear_id() {
  return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
}

void BUILT_IN work_group_barrier(cl_mem_fence_flags flags) { barrier(flags); }
void BUILT_IN work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) { barrier(flags); }

// Each device's layer has the other collectives.
#define BROADCASTS(T)                                                                                           \
  T BUILT_IN work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); } \
  T BUILT_IN work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }
BROADCASTS(int) BROADCASTS(uint) BROADCASTS(long) BROADCASTS(ulong) BROADCASTS(float) BROADCASTS(double)
int BUILT_IN work_group_all(int predicate) { return work_group_reduce_min((uint)(predicate != 0)); }
int BUILT_IN work_group_any(int predicate) { return work_group_reduce_max((uint)(predicate != 0)); }

cl_mem_fence_flags BUILT_IN get_fence(const void* p) { return to_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE; }
cl_mem_fence_flags BUILT_IN get_fence(void* p) { return get_fence((const void*)p); }

// Each work-item copies its share at once, and the wait is a barrier.
void BUILT_IN wait_group_events(int count, private event_t* events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
void BUILT_IN wait_group_events(int count, generic event_t* events) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

#define COPY(T, to_space, from_space, to_stride, from_stride)                                                        \
  event_t BUILT_IN async_work_group_strided_copy(to_space T* to, const from_space T* from, size_t count,             \
                                                 size_t stride, event_t event) {                                     \
    const size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);                                  \
    for (size_t i = get_local_linear_id(); i < count; i += items) to[i * to_stride] = from[i * from_stride];         \
    return event;                                                                                                    \
  }                                                                                                                  \
  event_t BUILT_IN async_work_group_copy(to_space T* to, const from_space T* from, size_t count, event_t event) {    \
    return async_work_group_strided_copy(to, from, count, 1, event);                                                 \
  }
#define COPIES(N, T)                          \
  COPY(T##N, local, global, 1, stride)        \
  COPY(T##N, global, local, stride, 1)        \
  void BUILT_IN prefetch(const global T##N* p, size_t count) {}
#define COPIES_OF(T, ...) ALL_WIDTHS(COPIES, T)
ALL_TYPES(COPIES_OF)
COPIES_OF(half)

// cl_khr_subgroups with its extended types, cl_intel_subgroups and cl_intel_subgroups_short: queries, shuffles and collectives.
#include "common/sub_groups.h"

#define WIDTH __cruller_sub_group_width()
#define VOLUME(size) (uint)(size(0) * size(1) * size(2))

uint BUILT_IN get_max_sub_group_size() { return WIDTH; }
uint BUILT_IN get_sub_group_local_id() { return (uint)get_local_linear_id() % WIDTH; }
uint BUILT_IN get_sub_group_id() { return (uint)get_local_linear_id() / WIDTH; }
uint BUILT_IN get_sub_group_size() { return min(VOLUME(get_local_size) - get_sub_group_id() * WIDTH, WIDTH); }
uint BUILT_IN get_num_sub_groups() { return (VOLUME(get_local_size) + WIDTH - 1) / WIDTH; }
uint BUILT_IN get_enqueued_num_sub_groups() { return (VOLUME(get_enqueued_local_size) + WIDTH - 1) / WIDTH; }

// The lanes run in step already. The shuffle stops the optimiser from parting them here.
void BUILT_IN sub_group_barrier(cl_mem_fence_flags flags) {
  mem_fence(flags);
  __cruller_shuffle(0, 0);
}
void BUILT_IN sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) { sub_group_barrier(flags); }

#define SHUFFLE_WORD(T, U) T BUILT_IN intel_sub_group_shuffle(T x, uint lane) { return as_##T((U)__cruller_shuffle(as_##U(x), lane)); }
#define SHUFFLE_PAIR(T) T BUILT_IN intel_sub_group_shuffle(T x, uint lane) { return as_##T(intel_sub_group_shuffle(as_uint2(x), lane)); }
#define SHUFFLE_VECTOR(N, T) \
  T##N BUILT_IN intel_sub_group_shuffle(T##N x, uint lane) { RETURN_EACH(T, N, intel_sub_group_shuffle(x[i], lane)) }
#define SHUFFLE_WORDS(T, U) SHUFFLE_WORD(T, U) VECTOR_WIDTHS(SHUFFLE_VECTOR, T)
SHUFFLE_WORDS(int, uint) SHUFFLE_WORDS(uint, uint) SHUFFLE_WORDS(float, uint) SHUFFLE_WORDS(short, ushort) SHUFFLE_WORDS(ushort, ushort)
SHUFFLE_WORD(char, uchar) SHUFFLE_WORD(uchar, uchar) SHUFFLE_WORD(half, ushort) SHUFFLE_PAIR(long) SHUFFLE_PAIR(ulong) SHUFFLE_PAIR(double)

#define RELATIVE_SHUFFLES(N, T)                                                                      \
  T##N BUILT_IN intel_sub_group_shuffle_xor(T##N x, uint mask) {                                     \
    return intel_sub_group_shuffle(x, get_sub_group_local_id() ^ mask);                              \
  }                                                                                                  \
  T##N BUILT_IN intel_sub_group_shuffle_down(T##N current, T##N next, uint delta) {                  \
    const uint lane = get_sub_group_local_id() + delta;                                              \
    const T##N near = intel_sub_group_shuffle(current, lane % WIDTH), far = intel_sub_group_shuffle(next, lane % WIDTH); \
    return lane < WIDTH ? near : far;                                                                \
  }                                                                                                  \
  T##N BUILT_IN intel_sub_group_shuffle_up(T##N previous, T##N current, uint delta) {                \
    return intel_sub_group_shuffle_down(previous, current, WIDTH - delta);                           \
  }
#define RELATIVE_SHUFFLES_OF(T) ALL_WIDTHS(RELATIVE_SHUFFLES, T)
RELATIVE_SHUFFLES_OF(int) RELATIVE_SHUFFLES_OF(uint) RELATIVE_SHUFFLES_OF(float) RELATIVE_SHUFFLES_OF(short) RELATIVE_SHUFFLES_OF(ushort)
RELATIVE_SHUFFLES(, half) RELATIVE_SHUFFLES(, long) RELATIVE_SHUFFLES(, ulong) RELATIVE_SHUFFLES(, double)

// A scan only looks down, so it never reads a lane that the last sub-group lacks.
#define SCANS(prefix, T, name, identity, combined)                                                   \
  T BUILT_IN prefix##scan_inclusive_##name(T x) {                                                    \
    const uint lane = get_sub_group_local_id();                                                      \
    _Pragma("unroll") for (uint distance = 1; distance < 32; distance *= 2) {                        \
      if (distance >= WIDTH) break;                                                                  \
      const T before = intel_sub_group_shuffle(x, lane - distance);                                  \
      x = lane < distance ? x : (T)(combined);                                                       \
    }                                                                                                \
    return x;                                                                                        \
  }                                                                                                  \
  T BUILT_IN prefix##scan_exclusive_##name(T x) {                                                    \
    const uint lane = get_sub_group_local_id();                                                      \
    const T before = intel_sub_group_shuffle(prefix##scan_inclusive_##name(x), lane - 1);            \
    return lane == 0 ? (T)(identity) : before;                                                       \
  }                                                                                                  \
  T BUILT_IN prefix##reduce_##name(T x) { return intel_sub_group_shuffle(prefix##scan_inclusive_##name(x), get_sub_group_size() - 1); }
#define BROADCAST(N, prefix, T) T##N BUILT_IN prefix##broadcast(T##N x, uint lane) { return intel_sub_group_shuffle(x, lane); }
#define COLLECTIVES(prefix, T, lowest, highest)                                                      \
  BROADCAST(, prefix, T) SCANS(prefix, T, add, 0, before + x)                                        \
  SCANS(prefix, T, min, highest, x < before ? x : before) SCANS(prefix, T, max, lowest, x > before ? x : before)
#define OF_INTEGERS(prefix, T) COLLECTIVES(prefix, T, LOWEST(T), HIGHEST(T))
#define OF_FLOATS(T) COLLECTIVES(sub_group_, T, -INFINITY, INFINITY)
OF_INTEGERS(sub_group_, int) OF_INTEGERS(sub_group_, uint) OF_INTEGERS(sub_group_, long) OF_INTEGERS(sub_group_, ulong)
OF_FLOATS(half) OF_FLOATS(float) OF_FLOATS(double)
#define OF_SHORTS(T) OF_INTEGERS(intel_sub_group_, T) VECTOR_WIDTHS(BROADCAST, intel_sub_group_, T)
OF_SHORTS(short) OF_SHORTS(ushort)
OF_INTEGERS(sub_group_, char) OF_INTEGERS(sub_group_, uchar) OF_INTEGERS(sub_group_, short) OF_INTEGERS(sub_group_, ushort)
#define VECTOR_BROADCAST(N, T) T##N BUILT_IN sub_group_broadcast(T##N x, uint lane) { RETURN_EACH(T, N, sub_group_broadcast(x[i], lane)) }
#define VECTOR_BROADCASTS(T, ...) VECTOR_WIDTHS(VECTOR_BROADCAST, T)
ALL_TYPES(VECTOR_BROADCASTS) VECTOR_BROADCASTS(half)

int BUILT_IN sub_group_all(int predicate) { return sub_group_reduce_min((uint)(predicate != 0)); }
int BUILT_IN sub_group_any(int predicate) { return sub_group_reduce_max((uint)(predicate != 0)); }

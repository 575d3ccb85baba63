// The sub-group functions that only some lanes need reach: cl_khr_subgroup_shuffle, _shuffle_relative, _rotate, _ballot,
// _non_uniform_vote, _non_uniform_arithmetic and _clustered_reduce. A sub-group has at most 32 lanes.
#include "common/sub_groups.h"

#define LANE get_sub_group_local_id()
#define ACTIVE __cruller_ballot(true)
#define BELOW(lane) ((1u << (lane)) - 1)
#define UP_TO(lane) ((2u << (lane)) - 1)
#define EXISTING UP_TO(get_max_sub_group_size() - 1)
#define HIGHEST_OF(lanes) (31 - clz(lanes))
#define AS_BALLOT(lanes) (uint4)(lanes, 0, 0, 0)
#define OTHERS(x, lane) intel_sub_group_shuffle(x, (uint)(lane))

int BUILT_IN sub_group_elect() { return LANE == ctz(ACTIVE); }
int BUILT_IN sub_group_non_uniform_all(int predicate) { return __cruller_ballot(!predicate) == 0; }
int BUILT_IN sub_group_non_uniform_any(int predicate) { return __cruller_ballot(predicate) != 0; }

uint4 BUILT_IN sub_group_ballot(int predicate) { return AS_BALLOT(__cruller_ballot(predicate)); }
int BUILT_IN sub_group_inverse_ballot(uint4 lanes) { return lanes.x >> LANE & 1; }
int BUILT_IN sub_group_ballot_bit_extract(uint4 lanes, uint lane) { return lanes.x >> lane & 1; }
uint BUILT_IN sub_group_ballot_bit_count(uint4 lanes) { return popcount(lanes.x & EXISTING); }
uint BUILT_IN sub_group_ballot_inclusive_scan(uint4 lanes) { return popcount(lanes.x & UP_TO(LANE)); }
uint BUILT_IN sub_group_ballot_exclusive_scan(uint4 lanes) { return popcount(lanes.x & BELOW(LANE)); }
uint BUILT_IN sub_group_ballot_find_lsb(uint4 lanes) { return ctz(lanes.x & EXISTING); }
uint BUILT_IN sub_group_ballot_find_msb(uint4 lanes) { return HIGHEST_OF(lanes.x & EXISTING); }
uint4 BUILT_IN get_sub_group_eq_mask() { return AS_BALLOT(1u << LANE); }
uint4 BUILT_IN get_sub_group_ge_mask() { return AS_BALLOT(EXISTING & ~BELOW(LANE)); }
uint4 BUILT_IN get_sub_group_gt_mask() { return AS_BALLOT(EXISTING & ~UP_TO(LANE)); }
uint4 BUILT_IN get_sub_group_le_mask() { return AS_BALLOT(UP_TO(LANE)); }
uint4 BUILT_IN get_sub_group_lt_mask() { return AS_BALLOT(BELOW(LANE)); }

#define BROADCAST(N, T) T##N BUILT_IN sub_group_non_uniform_broadcast(T##N x, uint lane) { return sub_group_broadcast(x, lane); }
#define MOVES(T, ...)                                                                                                 \
  ALL_WIDTHS(BROADCAST, T)                                                                                            \
  T BUILT_IN sub_group_broadcast_first(T x) { return OTHERS(x, ctz(ACTIVE)); }                                        \
  int BUILT_IN sub_group_non_uniform_all_equal(T x) { return sub_group_non_uniform_all(x == sub_group_broadcast_first(x)); } \
  T BUILT_IN sub_group_shuffle(T x, uint lane) { return OTHERS(x, lane); }                                            \
  T BUILT_IN sub_group_shuffle_xor(T x, uint mask) { return OTHERS(x, LANE ^ mask); }                                 \
  T BUILT_IN sub_group_shuffle_up(T x, uint delta) { return OTHERS(x, LANE - delta); }                                \
  T BUILT_IN sub_group_shuffle_down(T x, uint delta) { return OTHERS(x, LANE + delta); }                              \
  T BUILT_IN sub_group_clustered_rotate(T x, int delta, uint size) { return OTHERS(x, (LANE & -size) + ((LANE + delta) & (size - 1))); } \
  T BUILT_IN sub_group_rotate(T x, int delta) { return sub_group_clustered_rotate(x, delta, get_max_sub_group_size()); }
ALL_TYPES(MOVES) MOVES(half)

// Each lane starts with a link to the next of `lanes` below it, or -1, and each step doubles how far the links reach.
#define OPERATION(T, name, identity, combined)                                                                        \
  HELPER T scan_##name(T x, uint lanes, uint size) {                                                                  \
    int link = HIGHEST_OF(lanes & BELOW(LANE));                                                                       \
    _Pragma("unroll") for (uint reach = 1; reach < 32; reach *= 2) {                                                  \
      if (reach >= min(size, __cruller_sub_group_width())) break;                                                     \
      const T before = OTHERS(x, link);                                                                               \
      const int further = OTHERS(link, link);                                                                         \
      x = link < 0 ? x : (T)(combined);                                                                               \
      link = link < 0 ? link : further;                                                                               \
    }                                                                                                                 \
    return x;                                                                                                         \
  }                                                                                                                   \
  T BUILT_IN sub_group_clustered_reduce_##name(T x, uint size) {                                                      \
    const uint lanes = ACTIVE & UP_TO(size - 1) << (LANE & -size);                                                    \
    return OTHERS(scan_##name(NORMAL(x), lanes, size), HIGHEST_OF(lanes));                                            \
  }                                                                                                                   \
  T BUILT_IN sub_group_non_uniform_reduce_##name(T x) { return sub_group_clustered_reduce_##name(x, 32); }            \
  T BUILT_IN sub_group_non_uniform_scan_inclusive_##name(T x) { return scan_##name(NORMAL(x), ACTIVE, 32); }          \
  T BUILT_IN sub_group_non_uniform_scan_exclusive_##name(T x) {                                                       \
    const uint below = ACTIVE & BELOW(LANE);                                                                          \
    const T before = OTHERS(sub_group_non_uniform_scan_inclusive_##name(x), HIGHEST_OF(below));                       \
    return below ? before : (T)(identity);                                                                            \
  }

// Signed integers wrap, as unsigned ones do.
#define NORMAL(x) x
#define OF_INTEGERS(T, S, U)                                                                                          \
  OPERATION(T, add, 0, (U)before + (U)x) OPERATION(T, mul, 1, 1u * (U)before * (U)x)                                  \
  OPERATION(T, min, HIGHEST(T), min(before, x)) OPERATION(T, max, LOWEST(T), max(before, x))                          \
  OPERATION(T, and, ~0, before & x) OPERATION(T, or, 0, before | x) OPERATION(T, xor, 0, before ^ x)
#define OF_FLOATS(T, ...)                                                                                             \
  OPERATION(T, add, 0, before + x) OPERATION(T, mul, 1, before * x)                                                   \
  OPERATION(T, min, INFINITY, fmin(before, x)) OPERATION(T, max, -INFINITY, fmax(before, x))
INTEGER_TYPES(OF_INTEGERS) FLOAT_TYPES(OF_FLOATS) OF_FLOATS(half)

#undef NORMAL
#define NORMAL(x) (int)(x != 0)
OPERATION(int, logical_and, 1, before & x) OPERATION(int, logical_or, 0, before | x) OPERATION(int, logical_xor, 0, before ^ x)

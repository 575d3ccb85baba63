// OpenCL C 3.0, 6.15.17: pipes. Clang turns each call into one of these, and adds the packet's size and alignment.
// Packets are visible to other kernels only at a synchronisation point, so a commit has nothing to do.
#include "library.h"

// PipeHeader of common/kernel_io.h. The positions count modulo twice the capacity, which tells full from empty.
typedef struct {
  uint capacity, packet_size;
  volatile uint read, written;
  uint unused[28];
  uchar packets[];
} Pipe;
#define NO_PLACE UINT_MAX
#define ENTRY __attribute__((weak))

ulong PRIMITIVE __cruller_handle(read_only pipe uchar) __attribute__((const));
ulong PRIMITIVE __cruller_handle(write_only pipe uchar) __attribute__((const));
ulong PRIMITIVE __cruller_handle(reserve_id_t) __attribute__((const));
#define PIPE(p) ((global Pipe*)__cruller_handle(p))
// CLK_NULL_RESERVE_ID has all its bits set, as NO_PLACE has when it is widened.
reserve_id_t PRIMITIVE __cruller_handle(long) __attribute__((const));

HELPER uint wrapped(uint position, uint period) { return position >= period ? position - period : position; }
HELPER uint packets_between(global Pipe* p, uint from, uint to) { return wrapped(to + 2 * p->capacity - from, 2 * p->capacity); }

HELPER uint reserve(global Pipe* p, uint count, bool writing) {
  volatile global uint* position = writing ? &p->written : &p->read;
  for (;;) {
    const uint place = *position;
    const uint room = writing ? p->capacity - packets_between(p, p->read, place) : packets_between(p, place, p->written);
    if (count > room) return NO_PLACE;
    if (atomic_cmpxchg(position, place, wrapped(place + count, 2 * p->capacity)) == place) return place;
  }
}

HELPER global uchar* packet(global Pipe* p, uint place, uint index) {
  return p->packets + wrapped(wrapped(place, p->capacity) + index, p->capacity) * p->packet_size;
}

#define ACCESS(verb, access, suffix, writing, to, from)                                                            \
  HELPER int verb##_packet(global Pipe* p, uint place, uint index, void* data, uint size) {                        \
    if (place == NO_PLACE) return -1;                                                                              \
    global uchar* stored = packet(p, place, index);                                                                \
    __builtin_memcpy(to, from, size);                                                                              \
    return 0;                                                                                                      \
  }                                                                                                                \
  ENTRY int __##verb##_pipe_2(access pipe uchar p, void* data, uint size, uint alignment) {                        \
    return verb##_packet(PIPE(p), reserve(PIPE(p), 1, writing), 0, data, size);                                    \
  }                                                                                                                \
  ENTRY int __##verb##_pipe_4(access pipe uchar p, reserve_id_t id, uint index, void* data, uint size, uint alignment) { \
    return verb##_packet(PIPE(p), __cruller_handle(id), index, data, size);                                        \
  }                                                                                                                \
  ENTRY reserve_id_t __reserve_##verb##_pipe(access pipe uchar p, uint count, uint size, uint alignment) {         \
    return __cruller_handle((long)(int)reserve(PIPE(p), count, writing));                                           \
  }                                                                                                                \
  ENTRY reserve_id_t __work_group_reserve_##verb##_pipe(access pipe uchar p, uint count, uint size, uint alignment) { \
    return __cruller_handle((long)(int)work_group_reduce_add(get_local_linear_id() ? 0 : reserve(PIPE(p), count, writing))); \
  }                                                                                                                \
  ENTRY reserve_id_t __sub_group_reserve_##verb##_pipe(access pipe uchar p, uint count, uint size, uint alignment) { \
    return __cruller_handle((long)(int)sub_group_broadcast(get_sub_group_local_id() ? 0 : reserve(PIPE(p), count, writing), 0)); \
  }                                                                                                                \
  ENTRY void __commit_##verb##_pipe(access pipe uchar p, reserve_id_t id, uint size, uint alignment) {}            \
  ENTRY void __work_group_commit_##verb##_pipe(access pipe uchar p, reserve_id_t id, uint size, uint alignment) {} \
  ENTRY void __sub_group_commit_##verb##_pipe(access pipe uchar p, reserve_id_t id, uint size, uint alignment) {}  \
  ENTRY uint __get_pipe_max_packets_##suffix(access pipe uchar p, uint size, uint alignment) { return PIPE(p)->capacity; } \
  ENTRY uint __get_pipe_num_packets_##suffix(access pipe uchar p, uint size, uint alignment) {                     \
    return packets_between(PIPE(p), PIPE(p)->read, PIPE(p)->written);                                              \
  }
ACCESS(read, read_only, ro, false, data, stored)
ACCESS(write, write_only, wo, true, stored, data)

bool BUILT_IN is_valid_reserve_id(reserve_id_t id) { return (uint)__cruller_handle(id) != NO_PLACE; }

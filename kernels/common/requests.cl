// OpenCL C 3.0, 6.15.18, and reports of stray accesses. common/kernel_requests.h has the records, which the host serves
// when the kernel has ended. An event is a number, and lives until the host's command is complete.
#include "library.h"

#define ENTRY __attribute__((weak))
enum { ENQUEUE = INT_MIN, MARKER, SET_STATUS, PROFILE, STRAY };

global uint* __cruller_printf_reserve(uint size);
extern global uint __cruller_last_event;
ulong PRIMITIVE __cruller_handle(clk_event_t) __attribute__((const));
ulong PRIMITIVE __cruller_handle(queue_t) __attribute__((const));
clk_event_t PRIMITIVE __cruller_handle(uint, clk_event_t*) __attribute__((const));

// Room for a request's fields, or null.
HELPER global uint* start_request(uint kind, uint words) {
  global uint* record = __cruller_printf_reserve((words + 2) * 4);
  if (!record) return 0;
  record[0] = (words + 2) * 4;
  record[1] = kind;
  return record + 2;
}
HELPER global uint* put(global uint* field, uint value) { return *field = value, field + 1; }
HELPER global uint* put_long(global uint* field, ulong value) { return put(put(field, value), value >> 32); }

HELPER uint new_event(void) { return atomic_inc(&__cruller_last_event) % INT_MAX + 1; }
HELPER clk_event_t as_event(uint number) { return __cruller_handle(number, (clk_event_t*)0); }

// The fields that a launch and a marker share, with room for `more`.
HELPER global uint* start_command(uint kind, uint more, queue_t queue, uint count, const clk_event_t* waits, clk_event_t* event) {
  if (!__cruller_handle(queue) || (count > 0 && !waits)) return 0;
  for (uint i = 0; i < count; ++i) {
    if (!is_valid_event(waits[i])) return 0;
  }
  global uint* field = start_request(kind, 2 + count + more);
  if (!field) return 0;
  const uint number = event ? new_event() : 0;
  field = put(put(field, number), count);
  for (uint i = 0; i < count; ++i) field = put(field, __cruller_handle(waits[i]));
  if (event) *event = as_event(number);
  return field;
}

// passes/device_enqueue.h makes every form of enqueue_kernel this one. A block starts with its size.
ENTRY int __cruller_enqueue(queue_t queue, const ndrange_t* range, uint count, const clk_event_t* waits, clk_event_t* event,
                            uint name, const uchar* block, uint local_count, const size_t* local_sizes) {
  const uint block_size = *(const uint*)block;
  global uint* field = start_command(ENQUEUE, 13 + local_count + (block_size + 3) / 4, queue, count, waits, event);
  if (!field) return CLK_ENQUEUE_FAILURE;
  field = put(put(field, name), range->workDimension);
  EACH_ELEMENT(3) field = put(field, min(range->globalWorkOffset[i], (size_t)UINT_MAX));
  EACH_ELEMENT(3) field = put(field, min(range->globalWorkSize[i], (size_t)UINT_MAX));
  EACH_ELEMENT(3) field = put(field, min(range->localWorkSize[i], (size_t)UINT_MAX));
  field = put(field, local_count);
  for (uint i = 0; i < local_count; ++i) field = put(field, min(local_sizes[i], (size_t)UINT_MAX));
  field = put(field, block_size);
  for (uint i = 0; i < block_size / 4; ++i) field[i] = ((const uint*)block)[i];
  for (uint i = block_size & ~3; i < block_size; ++i) ((global uchar*)field)[i] = block[i];
  return CLK_SUCCESS;
}

int BUILT_IN enqueue_marker(queue_t queue, uint count, const clk_event_t* waits, clk_event_t* event) {
  return count > 0 && start_command(MARKER, 0, queue, count, waits, event) ? CLK_SUCCESS : CLK_ENQUEUE_FAILURE;
}

queue_t PRIMITIVE __cruller_handle(uint, queue_t*) __attribute__((const));
queue_t BUILT_IN get_default_queue(void) { return __cruller_handle(1, (queue_t*)0); }

clk_event_t BUILT_IN create_user_event(void) { return as_event(new_event()); }
bool BUILT_IN is_valid_event(clk_event_t event) { return (int)__cruller_handle(event) > 0; }
void BUILT_IN retain_event(clk_event_t event) {}
void BUILT_IN release_event(clk_event_t event) {}
void BUILT_IN set_user_event_status(clk_event_t event, int status) {
  global uint* field = start_request(SET_STATUS, 2);
  if (field) put(put(field, __cruller_handle(event)), status);
}

// The times of the events that were last complete, which a capture must give at once.
#define KEPT_TIMES 4096
typedef struct {
  ulong event, times[2];
} Times;
extern global Times __cruller_times[KEPT_TIMES];
// The body of `times_kernel`.
ENTRY void __cruller_keep_times(const global ulong* block) {
  const Times given = {block[1], {block[2], block[3]}};
  __cruller_times[given.event % KEPT_TIMES] = given;
  if (block[0]) EACH_ELEMENT(2) ((global ulong*)block[0])[i] = given.times[i];
}
void BUILT_IN capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void* times) {
  const Times kept = __cruller_times[(uint)__cruller_handle(event) % KEPT_TIMES];
  if (kept.event == (uint)__cruller_handle(event)) {
    EACH_ELEMENT(2) ((global ulong*)times)[i] = kept.times[i];
    return;
  }
  global uint* field = start_request(PROFILE, 3);
  if (field) put_long(put(field, __cruller_handle(event)), (ulong)times);
}

HELPER ndrange_t range_of(uint dimensions, const size_t* offset, const size_t* size, const size_t* group) {
  ndrange_t range = {dimensions};
  EACH_ELEMENT(3) {
    range.globalWorkOffset[i] = i < dimensions && offset ? offset[i] : 0;
    range.globalWorkSize[i] = i < dimensions ? size[i] : 1;
    range.localWorkSize[i] = !group ? 0 : i < dimensions ? group[i] : 1;
  }
  return range;
}
ndrange_t BUILT_IN ndrange_1D(size_t size) { return range_of(1, 0, &size, 0); }
ndrange_t BUILT_IN ndrange_1D(size_t size, size_t group) { return range_of(1, 0, &size, &group); }
ndrange_t BUILT_IN ndrange_1D(size_t offset, size_t size, size_t group) { return range_of(1, &offset, &size, &group); }
#define RANGES(N)                                                                                                    \
  ndrange_t BUILT_IN ndrange_##N##D(const private size_t* size) { return range_of(N, 0, size, 0); }                  \
  ndrange_t BUILT_IN ndrange_##N##D(const private size_t* size, const private size_t* group) { return range_of(N, 0, size, group); } \
  ndrange_t BUILT_IN ndrange_##N##D(const private size_t* offset, const private size_t* size, const private size_t* group) { \
    return range_of(N, offset, size, group);                                                                         \
  }
RANGES(2) RANGES(3)

ENTRY uint __cruller_sub_group_count(const ndrange_t* range, uint width) {
  return (range->localWorkSize[0] * range->localWorkSize[1] * range->localWorkSize[2] + width - 1) / width;
}

ENTRY void __cruller_report_stray(uint place, uint object, uint writes, ulong size, ulong offset, ulong object_size) {
  global uint* field = start_request(STRAY, 12);
  if (!field) return;
  field = put_long(put_long(put_long(put(put(put(field, place), object), writes), size), offset), object_size);
  EACH_ELEMENT(3) field = put(field, get_global_id(i));
}

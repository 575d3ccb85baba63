// The primitives of the Gen code generator (src/gen/select/primitives.h). Arguments in capitals must be constants.
#pragma once

#include "library.h"

// A dword of the launch's inputs, which start with the `Launch` of src/common/gen_abi.h.
enum {
  GLOBAL_OFFSET = 0,
  GLOBAL_SIZE = 3,
  GROUP_SIZE = 6,
  GROUP_COUNT = 9,
  LOCAL_SIZE = 12,
  FIRST_GROUP = 15,
  FIRST_ID = 18,
  WORK_DIM = 21,
  PRINTF_ADDRESS = 23
};
uint __cruller_gen_input(uint INDEX);
// Counted from the walker's first group.
uint __cruller_gen_group_id(uint DIMENSION);
uint __cruller_gen_local_id(uint DIMENSION);
// Of the thread's lane 0.
uint __cruller_gen_first_local_id(uint DIMENSION);
uint __cruller_gen_lane_id(void);
uint __cruller_gen_log2_lanes(void);
#define LANES (1u << __cruller_gen_log2_lanes())

enum { INV = 1, LOG2, EXP2, SQRT, RSQRT, SIN, COS, DIVIDE = 9, POW };
float __cruller_gen_math(uint FUNCTION, float a, float b);
// Truncates to an integer of SIZE bytes, with saturation, and 0 for a NaN.
uint __cruller_gen_saturate(float x, uint SIZE, uint IS_SIGNED);
float __cruller_gen_widen_half(ushort bits);
ushort __cruller_gen_narrow_float(float x);

uint __cruller_gen_shuffle(uint x, uint lane);
// Over the lanes that are enabled.
enum Reduction { ADD, SIGNED_MIN, SIGNED_MAX, UNSIGNED_MIN, UNSIGNED_MAX, FLOAT_ADD, FLOAT_MIN, FLOAT_MAX };
uint __cruller_gen_reduce(uint x, uint REDUCTION);
void __cruller_gen_barrier(void);
// The address in local memory of 64 bits for each thread of the group.
uint __cruller_gen_group_scratch(void);

// IMAGE counts the kernel's image arguments. COUNT says how many of the coordinates are used.
enum { WIDTH, HEIGHT, DEPTH, CHANNEL_ORDER, CHANNEL_TYPE };
uint __cruller_gen_image_input(uint IMAGE, uint FIELD);
uint4 __cruller_gen_sample(uint IMAGE, uint sampler_index, uint COUNT, float u, float v, float r);
uint4 __cruller_gen_load_texel(uint IMAGE, uint COUNT, int u, int v, int r);
// The same, of an image that the kernel may write too.
uint4 __cruller_gen_reload_texel(uint IMAGE, uint COUNT, int u, int v, int r);
void __cruller_gen_write_texel(uint IMAGE, uint COUNT, int u, int v, int r, uint4 colour);
void __cruller_gen_image_fence(void);
// COUNT elements of SIZE bytes for each lane, from the WIDTH by HEIGHT elements at byte x of row y, as lane 0 gives them.
uint16 __cruller_gen_read_block(uint IMAGE, uint SIZE, uint COUNT, int x, int y, uint WIDTH, uint HEIGHT);
void __cruller_gen_write_block(uint IMAGE, uint SIZE, uint COUNT, int x, int y, uint WIDTH, uint HEIGHT, uint16 data);

// For a function whose parameter is named `image`.
#define IMAGE ((uint)__cruller_handle(image))

HELPER uint group_volume(uint first) {
  return __cruller_gen_input(first) * __cruller_gen_input(first + 1) * __cruller_gen_input(first + 2);
}
HELPER uint threads_for(uint work_items) { return (work_items + LANES - 1) >> __cruller_gen_log2_lanes(); }
HELPER uint thread_index(void) {
  const uint row =
      __cruller_gen_first_local_id(2) * __cruller_gen_input(LOCAL_SIZE + 1) + __cruller_gen_first_local_id(1);
  return (row * __cruller_gen_input(LOCAL_SIZE) + __cruller_gen_first_local_id(0)) >> __cruller_gen_log2_lanes();
}

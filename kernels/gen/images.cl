// OpenCL C 3.0, 6.15.15: the sampler reads images, and typed messages write them.
#include "gen/gen.h"

// Its place in `sampler_table` of src/common/gen_abi.h. CLK_ADDRESS_NONE has a border, as on the CPU.
HELPER uint sampler_index(sampler_t sampler) {
  const uint bits = __cruller_handle(sampler), mode = bits & 14 ? bits >> 1 & 7 : 2;
  return (bits & CLK_NORMALIZED_COORDS_TRUE ? mode + 1 : mode == 2) * 2 + (bits >> 5 & 1);
}

// Before Gen8 the sampler gives a wrong border colour for an image of integers. A load gives the right one on every
// generation, and such an image is never filtered, so a load serves wherever the sampler has a border.
HELPER bool has_border(sampler_t sampler) { return (__cruller_handle(sampler) & 14 & ~CLK_ADDRESS_CLAMP) == 0; }
// Which texel a coordinate falls in, along an axis of `size` texels.
HELPER int along(sampler_t sampler, int at, int size) { return at; }
HELPER int along(sampler_t sampler, float at, int size) {
  return convert_int_sat_rtn(__cruller_handle(sampler) & CLK_NORMALIZED_COORDS_TRUE ? at * size : at);
}
// The sampler takes a coordinate just below 0 as 0, where the nearest texel should be the border.
HELPER float snapped(sampler_t sampler, int at) { return at; }
HELPER float snapped(sampler_t sampler, float at) {
  return (__cruller_handle(sampler) & (14 | CLK_FILTER_LINEAR)) == CLK_ADDRESS_CLAMP && at < 0 ? -1 : at;
}
HELPER int layer(int at, int count) { return clamp(at, 0, count - 1); }
HELPER int layer(float at, int count) { return layer(convert_int_sat_rte(at), count); }

// `texel` is of floats, and `whole` of integers.
#define READS(parameters, texel, whole)                                        \
  float4 BUILT_IN read_imagef parameters { return as_float4(texel); }          \
  int4 BUILT_IN read_imagei parameters { return as_int4((whole)); }            \
  uint4 BUILT_IN read_imageui parameters { return whole; }
#define DEPTH_READS(parameters, texel, whole) float BUILT_IN read_imagef parameters { return as_float(texel.x); }
#define WRITE(name, Colour, access, T, N, ...)                                 \
  void BUILT_IN name(access T image, int##N c, Colour colour) { __cruller_gen_write_texel(IMAGE, __VA_ARGS__, as_uint4(colour)); }
#define WRITES(...) WRITE(write_imagef, float4, __VA_ARGS__) WRITE(write_imagei, int4, __VA_ARGS__) WRITE(write_imageui, uint4, __VA_ARGS__)
#define DEPTH_WRITES(access, T, N, ...)                                        \
  void BUILT_IN write_imagef(access T image, int##N c, float depth) { __cruller_gen_write_texel(IMAGE, __VA_ARGS__, as_uint(depth)); }

#define QUERIES(access, T)                                                                                       \
  ulong PRIMITIVE __cruller_handle(access T image) __attribute__((const));                                       \
  int BUILT_IN get_image_width(access T image) { return __cruller_gen_image_input(IMAGE, WIDTH); }               \
  int BUILT_IN get_image_height(access T image) { return __cruller_gen_image_input(IMAGE, HEIGHT); }             \
  int BUILT_IN get_image_depth(access T image) { return __cruller_gen_image_input(IMAGE, DEPTH); }               \
  size_t BUILT_IN get_image_array_size(access T image) { return __cruller_gen_image_input(IMAGE, DEPTH); }       \
  int BUILT_IN get_image_channel_order(access T image) { return __cruller_gen_image_input(IMAGE, CHANNEL_ORDER); } \
  int BUILT_IN get_image_channel_data_type(access T image) { return __cruller_gen_image_input(IMAGE, CHANNEL_TYPE); }

#define FIELD(field) (int)__cruller_gen_image_input(IMAGE, field)
#define COLUMN(x) along(s, x, FIELD(WIDTH))
#define ROW(y) along(s, y, FIELD(HEIGHT))
#define SLICE(z) along(s, z, FIELD(DEPTH))
#define LAYER(index) layer(index, FIELD(DEPTH))
#define NOTHING(zero) 0

// N is the width of the coordinates. U, V and R say what each means, and the rest are their count and u, v and r.
#define LOADS(reads, parameters, texel) reads(parameters, texel, texel)
#define UNSAMPLED(reads, writes, T, N, ...)                                    \
  QUERIES(read_only, T) QUERIES(write_only, T) QUERIES(read_write, T)          \
  writes(write_only, T, N, __VA_ARGS__) writes(read_write, T, N, __VA_ARGS__)  \
  LOADS(reads, (read_write T image, int##N c), __cruller_gen_reload_texel(IMAGE, __VA_ARGS__)) \
  LOADS(reads, (read_only T image, int##N c), __cruller_gen_load_texel(IMAGE, __VA_ARGS__))
#define SAMPLES(reads, T, Coordinates, index, U, V, R, count, u, v, r)                                     \
  reads((read_only T image, sampler_t s, Coordinates c),                                                 \
        __cruller_gen_sample(IMAGE, index, count, snapped(s, u), snapped(s, v), snapped(s, r)),            \
        has_border(s) ? __cruller_gen_load_texel(IMAGE, count, U(u), V(v), R(r))                           \
                      : __cruller_gen_sample(IMAGE, index, count, u, v, r))
#define SAMPLED(reads, writes, T, N, U, V, R, ...)                             \
  UNSAMPLED(reads, writes, T, N, __VA_ARGS__)                                  \
  SAMPLES(reads, T, float##N, sampler_index(s), U, V, R, __VA_ARGS__)          \
  SAMPLES(reads, T, int##N, sampler_index(s) & ~1u, U, V, R, __VA_ARGS__)
UNSAMPLED(READS, WRITES, image1d_buffer_t, , 1, c, 0, 0)
SAMPLED(READS, WRITES, image1d_t, , COLUMN, NOTHING, NOTHING, 1, c, 0, 0)
SAMPLED(READS, WRITES, image1d_array_t, 2, COLUMN, LAYER, NOTHING, 2, c.x, c.y, 0)
SAMPLED(READS, WRITES, image2d_t, 2, COLUMN, ROW, NOTHING, 2, c.x, c.y, 0)
SAMPLED(READS, WRITES, image2d_array_t, 4, COLUMN, ROW, LAYER, 3, c.x, c.y, c.z)
SAMPLED(READS, WRITES, image3d_t, 4, COLUMN, ROW, SLICE, 3, c.x, c.y, c.z)
SAMPLED(DEPTH_READS, DEPTH_WRITES, image2d_depth_t, 2, COLUMN, ROW, NOTHING, 2, c.x, c.y, 0)
SAMPLED(DEPTH_READS, DEPTH_WRITES, image2d_array_depth_t, 4, COLUMN, ROW, LAYER, 3, c.x, c.y, c.z)

#define FLAT(access, T) int2 BUILT_IN get_image_dim(access T image) { return (int2)(FIELD(WIDTH), FIELD(HEIGHT)); }
#define DIMENSIONS(access)                                                                              \
  FLAT(access, image2d_t) FLAT(access, image2d_array_t) FLAT(access, image2d_depth_t) FLAT(access, image2d_array_depth_t) \
  int4 BUILT_IN get_image_dim(access image3d_t image) { return (int4)(FIELD(WIDTH), FIELD(HEIGHT), FIELD(DEPTH), 0); }
DIMENSIONS(read_only)
DIMENSIONS(write_only)
DIMENSIONS(read_write)

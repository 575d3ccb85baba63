// OpenCL C 3.0, 6.15.15: the sampler reads images, and typed messages write them.
#include "gen/gen.h"



// Its place in `sampler_table` of src/common/gen_abi.h. CLK_ADDRESS_NONE clamps to the edge.
HELPER uint sampler_index(sampler_t sampler) {
  const uint bits = __cruller_handle(sampler), mode = max(bits >> 1 & 7, 1u);
  return (bits & CLK_NORMALIZED_COORDS_TRUE ? mode + 1 : mode == 2) * 2 + (bits >> 5 & 1);
}

#define READS(parameters, texel)                                               \
  float4 BUILT_IN read_imagef parameters { return as_float4(texel); }          \
  int4 BUILT_IN read_imagei parameters { return as_int4(texel); }              \
  uint4 BUILT_IN read_imageui parameters { return texel; }
#define DEPTH_READS(parameters, texel) float BUILT_IN read_imagef parameters { return as_float(texel.x); }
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

// N is the width of the coordinates, and the rest are their count and u, v and r.
#define UNSAMPLED(reads, writes, T, N, ...)                                    \
  QUERIES(read_only, T) QUERIES(write_only, T) QUERIES(read_write, T)          \
  writes(write_only, T, N, __VA_ARGS__) writes(read_write, T, N, __VA_ARGS__)  \
  reads((read_write T image, int##N c), __cruller_gen_reload_texel(IMAGE, __VA_ARGS__))       \
  reads((read_only T image, int##N c), __cruller_gen_load_texel(IMAGE, __VA_ARGS__))
#define SAMPLED(reads, writes, T, N, ...)                                      \
  UNSAMPLED(reads, writes, T, N, __VA_ARGS__)                                  \
  reads((read_only T image, sampler_t s, float##N c), __cruller_gen_sample(IMAGE, sampler_index(s), __VA_ARGS__)) \
  reads((read_only T image, sampler_t s, int##N c), __cruller_gen_sample(IMAGE, sampler_index(s) & ~1u, __VA_ARGS__))
UNSAMPLED(READS, WRITES, image1d_buffer_t, , 1, c, 0, 0)
SAMPLED(READS, WRITES, image1d_t, , 1, c, 0, 0)
SAMPLED(READS, WRITES, image1d_array_t, 2, 2, c.x, c.y, 0)
SAMPLED(READS, WRITES, image2d_t, 2, 2, c.x, c.y, 0)
SAMPLED(READS, WRITES, image2d_array_t, 4, 3, c.x, c.y, c.z)
SAMPLED(READS, WRITES, image3d_t, 4, 3, c.x, c.y, c.z)
SAMPLED(DEPTH_READS, DEPTH_WRITES, image2d_depth_t, 2, 2, c.x, c.y, 0)
SAMPLED(DEPTH_READS, DEPTH_WRITES, image2d_array_depth_t, 4, 3, c.x, c.y, c.z)

#define FIELD(field) (int)__cruller_gen_image_input(IMAGE, field)
#define FLAT(access, T) int2 BUILT_IN get_image_dim(access T image) { return (int2)(FIELD(WIDTH), FIELD(HEIGHT)); }
#define DIMENSIONS(access)                                                                              \
  FLAT(access, image2d_t) FLAT(access, image2d_array_t) FLAT(access, image2d_depth_t) FLAT(access, image2d_array_depth_t) \
  int4 BUILT_IN get_image_dim(access image3d_t image) { return (int4)(FIELD(WIDTH), FIELD(HEIGHT), FIELD(DEPTH), 0); }
DIMENSIONS(read_only)
DIMENSIONS(write_only)
DIMENSIONS(read_write)

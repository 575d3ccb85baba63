// Reading images: OpenCL C 3.0, 6.15.15.
#include "images/read.h"

#define READS(parameters, ...)                                                                                   \
  float4 BUILT_IN read_imagef parameters { return sample(__cruller_image_view(image), __VA_ARGS__); }            \
  uint4 BUILT_IN read_imageui parameters {                                                                       \
    return finish(__cruller_image_view(image), fetch(__cruller_image_view(image), __VA_ARGS__));                 \
  }                                                                                                              \
  int4 BUILT_IN read_imagei parameters {                                                                         \
    View view = __cruller_image_view(image);                                                                     \
    return sign_extend(view, finish(view, fetch(view, __VA_ARGS__)));                                            \
  }
#define DEPTH_READS(parameters, ...) \
  float BUILT_IN read_imagef parameters { return sample(__cruller_image_view(image), __VA_ARGS__).x; }

#define PLAIN(M, access, T, dimensions, is_array, N, xyz) M((access T image, int##N c), dimensions, is_array, 0, (int3)xyz)
#define SAMPLED(M, access, T, dimensions, is_array, N, xyz)                                                      \
  M((access T image, sampler_t s, int##N c), dimensions, is_array, __cruller_handle(s), (int3)xyz)               \
  M((access T image, sampler_t s, float##N c), dimensions, is_array, __cruller_handle(s), (float3)xyz)
#define PLAIN_COLOUR(...) PLAIN(READS, __VA_ARGS__)
#define PLAIN_DEPTH(...) PLAIN(DEPTH_READS, __VA_ARGS__)
#define SAMPLED_COLOUR(...) SAMPLED(READS, __VA_ARGS__)
#define SAMPLED_DEPTH(...) SAMPLED(DEPTH_READS, __VA_ARGS__)
IMAGE_SHAPES(PLAIN_COLOUR, read_only)
IMAGE_SHAPES(PLAIN_COLOUR, read_write)
IMAGE_SHAPES(SAMPLED_COLOUR, read_only)
DEPTH_SHAPES(PLAIN_DEPTH, read_only)
DEPTH_SHAPES(PLAIN_DEPTH, read_write)
DEPTH_SHAPES(SAMPLED_DEPTH, read_only)

// Reading 2D images through the texture units, which convert, address and filter for nothing.
#include "images/read.h"

// Each kernel also has a version without textures, for the images that cannot be one.
bool __cruller_ptx_has_textures(void) __attribute__((const));
ulong __cruller_ptx_texture(View image, int sampler, bool has_whole_coordinates) __attribute__((const));
float4 __cruller_ptx_sample(ulong texture, float x, float y) __attribute__((const));
uint4 __cruller_ptx_sample_integers(ulong texture, float x, float y) __attribute__((const));

// The units know only how many channels there are. The device gives them R, RG, RGBA and BGRA.
#define IN_ORDER(T)                                                        \
  HELPER T##4 in_order(View image, T##4 texel) {                           \
    if (image->order == CLK_BGRA) texel.xz = texel.zx;                     \
    return (T##4)(texel.xyz, image->order < CLK_RGBA ? 1 : texel.w);       \
  }
IN_ORDER(float) IN_ORDER(uint)

#define TEXTURE_READS(parameters, sampler, Coordinates, is_whole)                                              \
  float4 BUILT_IN read_imagef parameters {                                                                     \
    View view = __cruller_image_view(image);                                                                   \
    if (!__cruller_ptx_has_textures()) return sample(view, 2, false, sampler, (Coordinates)(c, 0));            \
    return in_order(view, __cruller_ptx_sample(__cruller_ptx_texture(view, sampler, is_whole), c.x, c.y));     \
  }                                                                                                            \
  uint4 BUILT_IN read_imageui parameters {                                                                     \
    View view = __cruller_image_view(image);                                                                   \
    if (!__cruller_ptx_has_textures()) return finish(view, fetch(view, 2, false, sampler, (Coordinates)(c, 0))); \
    return in_order(view, __cruller_ptx_sample_integers(__cruller_ptx_texture(view, sampler, is_whole), c.x, c.y)); \
  }
#define SIGNED_READ(parameters, ...)                                                                           \
  int4 BUILT_IN read_imagei parameters {                                                                       \
    const uint4 bits = read_imageui(image, __VA_ARGS__);                                                       \
    return __cruller_ptx_has_textures() ? as_int4(bits) : sign_extend(__cruller_image_view(image), bits);      \
  }
TEXTURE_READS((read_only image2d_t image, int2 c), 0, int3, true)
TEXTURE_READS((read_only image2d_t image, sampler_t s, int2 c), __cruller_handle(s), int3, true)
TEXTURE_READS((read_only image2d_t image, sampler_t s, float2 c), __cruller_handle(s), float3, false)
SIGNED_READ((read_only image2d_t image, int2 c), c)
SIGNED_READ((read_only image2d_t image, sampler_t s, int2 c), s, c)
SIGNED_READ((read_only image2d_t image, sampler_t s, float2 c), s, c)

// Images as plain memory: how their pixels are stored, and how a colour maps to them.
#pragma once

#include "library.h"

// ImageView of common/cpu_abi.h. An image is under 2 GiB, so offsets in it are ints.
typedef struct {
  global uchar* data;
  int width, height, depth, pixel_size;
  long row_pitch, slice_pitch;
  int order, type;
} ImageView;
typedef constant ImageView* View;

// The back end compiles a kernel once for each of these, and runs a version only if all the kernel's images are of
// its class. Both UNORM_INT8 and UNSIGNED_INT8 are in the two classes of bytes. The usual images are those for which
// `is_unusual` is false; their code is faster than that for any image, and longer.
enum { ANY_IMAGES, R8_IMAGES, RGBA8_IMAGES, USUAL_IMAGES };
int __cruller_image_class(void) __attribute__((const));
HELPER bool has_known_format() {
  return __cruller_image_class() == R8_IMAGES || __cruller_image_class() == RGBA8_IMAGES;
}

typedef uint loose_uint __attribute__((aligned(1)));
typedef uint2 loose_uint2 __attribute__((aligned(2)));
typedef uint4 loose_uint4 __attribute__((aligned(4)));

#define NONE -1
// CL_YUYV_INTEL, CL_UYVY_INTEL, CL_YVYU_INTEL and CL_VYUY_INTEL have their rows after those of the standard orders.
#define YUYV_ORDER 0x4076
#define YUYV_ROW (CLK_ABGR + 1 - CLK_R)
// For each channel order: where red, green, blue and alpha are read from, and which of them each place is written from.
typedef struct {
  char4 place, source;
} Order;
#define ORDER(name) [name - CLK_R]
static constant Order orders[] = {
    ORDER(CLK_R) = {{0, NONE, NONE, NONE}, {0, 0, 0, 0}},
    ORDER(CLK_Rx) = {{0, NONE, NONE, NONE}, {0, 0, 0, 0}},
    ORDER(CLK_DEPTH) = {{0, NONE, NONE, NONE}, {0, 0, 0, 0}},
    ORDER(CLK_A) = {{NONE, NONE, NONE, 0}, {3, 0, 0, 0}},
    ORDER(CLK_RG) = {{0, 1, NONE, NONE}, {0, 1, 0, 0}},
    ORDER(CLK_RGx) = {{0, 1, NONE, NONE}, {0, 1, 0, 0}},
    ORDER(CLK_RA) = {{0, NONE, NONE, 1}, {0, 3, 0, 0}},
    ORDER(CLK_RGB) = {{0, NONE, NONE, NONE}, {0, 0, 0, 0}},  // Packed types only, which are one value.
    ORDER(CLK_RGBx) = {{0, NONE, NONE, NONE}, {0, 0, 0, 0}},
    ORDER(CLK_RGBA) = {{0, 1, 2, 3}, {0, 1, 2, 3}},
    ORDER(CLK_sRGBA) = {{0, 1, 2, 3}, {0, 1, 2, 3}},
    ORDER(CLK_BGRA) = {{2, 1, 0, 3}, {2, 1, 0, 3}},
    ORDER(CLK_sBGRA) = {{2, 1, 0, 3}, {2, 1, 0, 3}},
    ORDER(CLK_ARGB) = {{1, 2, 3, 0}, {3, 0, 1, 2}},
    ORDER(CLK_ABGR) = {{3, 2, 1, 0}, {3, 2, 1, 0}},
    ORDER(CLK_INTENSITY) = {{0, 0, 0, 0}, {0, 0, 0, 0}},
    ORDER(CLK_LUMINANCE) = {{0, 0, 0, NONE}, {0, 0, 0, 0}},
    [YUYV_ROW] = {{3, 0, 1, NONE}},  // The places of V, the first Y and U among the bytes of two pixels.
    {{2, 1, 0, NONE}},
    {{1, 0, 3, NONE}},
    {{0, 1, 2, NONE}},
};

// For each channel type: its size, and the range of what it stores. An unusual type takes a slow path.
typedef struct {
  int bytes, lowest;
  uint highest;
  int is_unusual;
  float inverse;
} Channel;
#define CHANNEL(name, bytes, lowest, highest, is_unusual) \
  [name - CLK_SNORM_INT8] = {bytes, lowest, highest, is_unusual, 1 / (float)highest}
static constant Channel channels[] = {
    CHANNEL(CLK_SNORM_INT8, 1, -128, 127, true),         CHANNEL(CLK_SNORM_INT16, 2, -32768, 32767, true),
    CHANNEL(CLK_UNORM_INT8, 1, 0, 255, false),           CHANNEL(CLK_UNORM_INT16, 2, 0, 65535, false),
    CHANNEL(CLK_UNORM_SHORT_565, 2, 0, 65535, true),     CHANNEL(CLK_UNORM_SHORT_555, 2, 0, 65535, true),
    CHANNEL(CLK_UNORM_INT_101010, 4, 0, UINT_MAX, true), CHANNEL(CLK_SIGNED_INT8, 1, -128, 127, false),
    CHANNEL(CLK_SIGNED_INT16, 2, -32768, 32767, false),  CHANNEL(CLK_SIGNED_INT32, 4, INT_MIN, INT_MAX, false),
    CHANNEL(CLK_UNSIGNED_INT8, 1, 0, 255, false),        CHANNEL(CLK_UNSIGNED_INT16, 2, 0, 65535, false),
    CHANNEL(CLK_UNSIGNED_INT32, 4, 0, UINT_MAX, false),  CHANNEL(CLK_HALF_FLOAT, 2, 0, 65535, true),
    CHANNEL(CLK_FLOAT, 4, 0, UINT_MAX, false),
};

HELPER bool is_packed_yuv(View image) { return !has_known_format() && image->order >= YUYV_ORDER; }
HELPER Order order_of(View image) {
  if (__cruller_image_class() == R8_IMAGES) return orders[CLK_R - CLK_R];
  if (__cruller_image_class() == RGBA8_IMAGES) return orders[CLK_RGBA - CLK_R];
  return orders[image->order - (is_packed_yuv(image) ? YUYV_ORDER - YUYV_ROW : CLK_R)];
}
HELPER Channel channel_of(View image) { return channels[image->type - CLK_SNORM_INT8]; }
HELPER bool is_srgb(View image) { return image->order == CLK_sRGBA | image->order == CLK_sBGRA; }
HELPER bool is_unusual(View image) {
  return __cruller_image_class() == ANY_IMAGES && (channel_of(image).is_unusual | is_srgb(image));
}

// The widths of red, green and blue in a packed type, or zeros.
HELPER int3 packed_bits(int type) {
  return type == CLK_UNORM_SHORT_565    ? (int3)(5, 6, 5)
         : type == CLK_UNORM_SHORT_555  ? 5
         : type == CLK_UNORM_INT_101010 ? 10
                                        : 0;
}
HELPER int3 packed_shifts(int3 bits) { return (int3)(bits.y + bits.z, bits.z, 0); }

// `at` is x, y, and the slice or layer.
HELPER int row_offset(View image, int3 at) { return at.y * (int)image->row_pitch + at.z * (int)image->slice_pitch; }
HELPER int3 size_of(View image) { return (int3)(image->width, image->height, image->depth); }

#define DECLARE_VIEW(access, type) View PRIMITIVE __cruller_image_view(access type) __attribute__((const));
#define IMAGE_TYPES(M, access)                                                                    \
  M(access, image1d_t)                                                                            \
  M(access, image1d_buffer_t)                                                                     \
  M(access, image1d_array_t) M(access, image2d_t) M(access, image2d_array_t) M(access, image3d_t) \
      M(access, image2d_depth_t) M(access, image2d_array_depth_t)
#define ALL_IMAGES(M) IMAGE_TYPES(M, read_only) IMAGE_TYPES(M, write_only) IMAGE_TYPES(M, read_write)
ALL_IMAGES(DECLARE_VIEW)

// M(access, type, dimensions, is an array, the width of its coordinates, `c` as x, y and slice or layer)
#define IMAGE_SHAPES(M, access)                                                                   \
  M(access, image1d_t, 1, false, , (c, 0, 0))                                                     \
  M(access, image1d_buffer_t, 1, false, , (c, 0, 0))                                              \
  M(access, image1d_array_t, 1, true, 2, (c.x, 0, c.y)) M(access, image2d_t, 2, false, 2, (c, 0)) \
      M(access, image2d_array_t, 2, true, 4, (c.xyz)) M(access, image3d_t, 3, false, 4, (c.xyz))
#define DEPTH_SHAPES(M, access) \
  M(access, image2d_depth_t, 2, false, 2, (c, 0)) M(access, image2d_array_depth_t, 2, true, 4, (c.xyz))

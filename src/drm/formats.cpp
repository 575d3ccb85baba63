#include "drm/formats.h"

namespace cruller::drm {
namespace {

constexpr SurfaceFormat surface_format_table[] = {
    {{CL_RGBA, CL_FLOAT}, 0x000},
    {{CL_RGBA, CL_SIGNED_INT32}, 0x001},
    {{CL_RGBA, CL_UNSIGNED_INT32}, 0x002},
    {{CL_RGBA, CL_UNORM_INT16}, 0x080},
    {{CL_RGBA, CL_SNORM_INT16}, 0x081},
    {{CL_RGBA, CL_SIGNED_INT16}, 0x082},
    {{CL_RGBA, CL_UNSIGNED_INT16}, 0x083},
    {{CL_RGBA, CL_HALF_FLOAT}, 0x084},
    {{CL_RG, CL_FLOAT}, 0x085},
    {{CL_RG, CL_SIGNED_INT32}, 0x086},
    {{CL_RG, CL_UNSIGNED_INT32}, 0x087},
    {{CL_BGRA, CL_UNORM_INT8}, 0x0c0},
    {{CL_RGBA, CL_UNORM_INT8}, 0x0c7},
    {{CL_sRGBA, CL_UNORM_INT8}, 0x0c8, false},
    {{CL_RGBA, CL_SNORM_INT8}, 0x0c9},
    {{CL_RGBA, CL_SIGNED_INT8}, 0x0ca},
    {{CL_RGBA, CL_UNSIGNED_INT8}, 0x0cb},
    {{CL_RG, CL_UNORM_INT16}, 0x0cc},
    {{CL_RG, CL_SNORM_INT16}, 0x0cd},
    {{CL_RG, CL_SIGNED_INT16}, 0x0ce},
    {{CL_RG, CL_UNSIGNED_INT16}, 0x0cf},
    {{CL_RG, CL_HALF_FLOAT}, 0x0d0},
    {{CL_R, CL_SIGNED_INT32}, 0x0d6},
    {{CL_R, CL_UNSIGNED_INT32}, 0x0d7},
    {{CL_R, CL_FLOAT}, 0x0d8},
    {{CL_DEPTH, CL_FLOAT}, 0x0d8},
    {{CL_INTENSITY, CL_FLOAT}, 0x0e3, false},
    {{CL_LUMINANCE, CL_FLOAT}, 0x0e4, false},
    {{CL_A, CL_FLOAT}, 0x0e5, false},
    {{CL_RGB, CL_UNORM_INT_101010}, 0x0ee, true, 0x0d1},
    {{CL_RGB, CL_UNORM_SHORT_565}, 0x100},
    {{CL_RGB, CL_UNORM_SHORT_555}, 0x11a, true, 0x102},
    {{CL_RG, CL_UNORM_INT8}, 0x106},
    {{CL_RG, CL_SNORM_INT8}, 0x107},
    {{CL_RG, CL_SIGNED_INT8}, 0x108},
    {{CL_RG, CL_UNSIGNED_INT8}, 0x109},
    {{CL_R, CL_UNORM_INT16}, 0x10a},
    {{CL_DEPTH, CL_UNORM_INT16}, 0x10a},
    {{CL_R, CL_SNORM_INT16}, 0x10b},
    {{CL_R, CL_SIGNED_INT16}, 0x10c},
    {{CL_R, CL_UNSIGNED_INT16}, 0x10d},
    {{CL_R, CL_HALF_FLOAT}, 0x10e},
    {{CL_INTENSITY, CL_UNORM_INT16}, 0x111, false},
    {{CL_LUMINANCE, CL_UNORM_INT16}, 0x112, false},
    {{CL_A, CL_UNORM_INT16}, 0x113, false},
    {{CL_INTENSITY, CL_HALF_FLOAT}, 0x115, false},
    {{CL_LUMINANCE, CL_HALF_FLOAT}, 0x116, false},
    {{CL_A, CL_HALF_FLOAT}, 0x117, false},
    {{CL_R, CL_UNORM_INT8}, 0x140},
    {{CL_R, CL_SNORM_INT8}, 0x141},
    {{CL_R, CL_SIGNED_INT8}, 0x142},
    {{CL_R, CL_UNSIGNED_INT8}, 0x143},
    {{CL_A, CL_UNORM_INT8}, 0x144},
    {{CL_INTENSITY, CL_UNORM_INT8}, 0x145, false},
    {{CL_LUMINANCE, CL_UNORM_INT8}, 0x146, false},
    {{CL_YUYV_INTEL, CL_UNORM_INT8}, 0x182, false},
    {{CL_VYUY_INTEL, CL_UNORM_INT8}, 0x183, false},
    {{CL_YVYU_INTEL, CL_UNORM_INT8}, 0x18f, false},
    {{CL_UYVY_INTEL, CL_UNORM_INT8}, 0x190, false},
};

}  // namespace

std::span<const SurfaceFormat> surface_formats() { return surface_format_table; }

const SurfaceFormat& find_surface_format(const cl_image_format& format) {
  for (const SurfaceFormat& row : surface_format_table) {
    if (row.format.image_channel_order == format.image_channel_order &&
        row.format.image_channel_data_type == format.image_channel_data_type)
      return row;
  }
  fail(CL_IMAGE_FORMAT_NOT_SUPPORTED, "the GPU has no such image format");
}

}  // namespace cruller::drm

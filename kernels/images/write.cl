// Writing images: OpenCL C 3.0, 6.15.15.4, with the conversions of its chapter 8. A write outside the image is dropped.
#include "images/image.h"

HELPER void store_pixel(View image, int dimensions, bool is_array, int3 at, uint4 bits) {
  EACH_ELEMENT(3) {
    if ((i < dimensions || (i == 2 && is_array)) && (uint)at[i] >= (uint)size_of(image)[i]) return;
  }
  global uchar* row = image->data + row_offset(image, at);
  if (__cruller_image_class() == R8_IMAGES) {
    row[at.x] = bits.x;
    return;
  }
  if (__cruller_image_class() == RGBA8_IMAGES) {
    ((global uint*)row)[at.x] = bits.x | bits.y << 8 | bits.z << 16 | bits.w << 24;
    return;
  }
  const int bytes = channel_of(image).bytes;
  uint4 placed;
  EACH_ELEMENT(4) placed[i] = bits[order_of(image).source[i]] & ~0u >> (32 - bytes * 8);
  const uint first = bytes == 4 ? placed.x : placed.x | placed.y << bytes * 8 | (bytes == 1 ? placed.z << 16 | placed.w << 24 : 0);
  const uint second = bytes == 4 ? placed.y : placed.z | placed.w << 16;
  
  if (image->pixel_size == 4) ((global uint*)row)[at.x] = first;
  else if (image->pixel_size == 1) row[at.x] = first;
  else if (image->pixel_size == 2) ((global ushort*)row)[at.x] = first;
  else if (image->pixel_size == 8) ((global loose_uint2*)row)[at.x] = (uint2)(first, second);
  else ((global loose_uint4*)row)[at.x] = placed;
}

HELPER uint to_unorm(float x, float highest) {
  x *= highest;
  x = x > 0 ? x : 0;
  return (int)rint(x < highest ? x : highest);
}

// To nearest, even.
HELPER uint to_half_bits(float x) {
  const uint magnitude = as_uint(fabs(x)), sign = as_uint(x) >> 16 & 0x8000;
  if (fabs(x) < 0x1p-14f) return sign | (as_uint(fabs(x) + 0.5f) - as_uint(0.5f));
  if (isnan(x)) return sign | 0x7e00;
  return sign | min((magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13, 0x7c00u);
}

SLOW_PATH uint4 encode_unusual(View image, float4 colour) {
  uint4 bits = 0;
  if (image->type == CLK_HALF_FLOAT) {
    EACH_ELEMENT(4) bits[i] = to_half_bits(colour[i]);
  } else if (is_srgb(image)) {
    _Pragma("nounroll") for (int i = 0; i < 4; ++i) {
      const float c = colour[i];
      bits[i] = to_unorm(i == 3 ? c : c < 0.0031308f ? 12.92f * c : 1.055f * powr(min(c, 1.0f), 1 / 2.4f) - 0.055f, 255);
    }
  } else {
    const Channel channel = channel_of(image);
    bits = as_uint4(clamp(convert_int4_sat_rte(colour * channel.highest), channel.lowest, (int)channel.highest));
  }
  return bits;
}

// These are displays' formats, so they do not take the slow path.
HELPER uint4 encode_packed(int3 widths, float4 colour) {
  uint4 bits = 0;
  EACH_ELEMENT(3) bits.x |= to_unorm(colour[i], (1 << widths[i]) - 1) << packed_shifts(widths)[i];
  return bits;
}

HELPER uint highest_value(View image) { return !has_known_format() ? channel_of(image).highest : 255; }

HELPER uint4 encode(View image, float4 colour) {
  if (!has_known_format()) {
    if (RARELY(is_unusual(image))) {
      const int3 widths = packed_bits(image->type);
      return widths.x ? encode_packed(widths, colour) : encode_unusual(image, colour);
    }
    if (image->type == CLK_FLOAT) return as_uint4(colour);
  }
  RETURN_EACH(uint, 4, to_unorm(colour[i], highest_value(image)))
}
HELPER uint4 encode(View image, float depth) { return encode(image, (float4)depth); }
HELPER uint4 encode(View image, uint4 colour) { return min(colour, highest_value(image)); }
HELPER uint4 encode(View image, int4 colour) {
  return as_uint4(clamp(colour, channel_of(image).lowest, (int)min(channel_of(image).highest, (uint)INT_MAX)));
}

#define WRITE(name, Colour, access, T, dimensions, is_array, N, xyz)           \
  void BUILT_IN name(access T image, int##N c, Colour colour) {                \
    View view = __cruller_image_view(image);                                   \
    store_pixel(view, dimensions, is_array, (int3)xyz, encode(view, colour));  \
  }
#define WRITES(...) \
  WRITE(write_imagef, float4, __VA_ARGS__) WRITE(write_imagei, int4, __VA_ARGS__) WRITE(write_imageui, uint4, __VA_ARGS__)
#define DEPTH_WRITE(...) WRITE(write_imagef, float, __VA_ARGS__)
IMAGE_SHAPES(WRITES, write_only)
IMAGE_SHAPES(WRITES, read_write)
DEPTH_SHAPES(DEPTH_WRITE, write_only)
DEPTH_SHAPES(DEPTH_WRITE, read_write)

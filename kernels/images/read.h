// The addressing and filtering of OpenCL C 3.0, chapter 8.
#pragma once

#include "images/image.h"

#define ADDRESS_MODE(sampler) ((sampler) & 0xe)

// The aligned word round `offset`, moved down so that its byte is lowest. It serves every size of channel with one
// kind of load, and cannot cross into another page.
HELPER uint word_at(View image, int offset) {
  const int misalignment = (ulong)image->data & 3;
  offset += misalignment;
  return *(global const uint*)(image->data - misalignment + (offset & ~3)) >> (offset & 3) * 8;
}

// The bits of red, green, blue and alpha. A channel that the image lacks is 0, as all are outside the image.
HELPER uint4 load_pixel(View image, int3 at, bool is_outside) {
  global const uchar* row = image->data + row_offset(image, at);
  if (__cruller_image_class() == R8_IMAGES) return (uint4)(row[at.x] & (is_outside ? 0 : 255), 0, 0, 0);
  if (__cruller_image_class() == RGBA8_IMAGES) {
    const uint word = ((global const uint*)row)[at.x] & (is_outside ? 0 : ~0u);
    return (uint4)(word & 255, word >> 8 & 255, word >> 16 & 255, word >> 24);
  }
  if (__cruller_image_class() == USUAL_IMAGES && image->pixel_size == 16)
    return ((global const loose_uint4*)row)[at.x] & (is_outside ? 0 : ~0u);
  const int4 place = convert_int4(order_of(image).place);
  const int bytes = channel_of(image).bytes, offset = row_offset(image, at) + at.x * image->pixel_size;
  const int4 offsets = (place & ~(place >> 31)) * bytes;
  uint4 bits;
  if (is_packed_yuv(image)) {
    bits = ((global const loose_uint*)row)[at.x >> 1];
    bits >>= as_uint4(offsets * 8 + (int4)(0, (at.x & 1) * 16, 0, 0));
  } else if (__cruller_image_class() == USUAL_IMAGES) {
    // Only channels of 8 bits come in another order than RGBA.
    if (image->pixel_size == 8) {
      const uint2 words = ((global const loose_uint2*)row)[at.x];
      EACH_ELEMENT(4) bits[i] = offsets[i] < 4 ? words.x : words.y;
    } else if (image->pixel_size == 4) {
      bits = ((global const uint*)row)[at.x];
    } else {
      bits = image->pixel_size == 2 ? ((global const ushort*)row)[at.x] : row[at.x];
    }
    bits >>= as_uint4(offsets * 8);
  } else if (image->pixel_size <= 4) {
    bits = (uint4)word_at(image, offset) >> as_uint4(offsets * 8);
  } else {
    EACH_ELEMENT(4) bits[i] = word_at(image, offset + offsets[i]);
  }
  return bits & (as_uint4(place != NONE) & ~0u >> (32 - bytes * 8)) & (is_outside ? 0 : ~0u);
}

HELPER int4 sign_extend(View image, uint4 bits) {
  // As on a GPU, the image's own type decides, even if the kernel reads it with the wrong function.
  const int spare = channel_of(image).lowest < 0 ? 32 - channel_of(image).bytes * 8 : 0;
  return as_int4(bits << spare) >> spare;
}

HELPER float from_half_bits(uint bits) {
  const uint magnitude = (bits & 0x7fff) << 13;
  const uint value = magnitude >= 0x0f800000 ? magnitude | 0x7f800000 : as_uint(as_float(magnitude) * 0x1p112f);
  return as_float(value | (bits & 0x8000) << 16);
}

SLOW_PATH float4 decode_unusual(View image, uint4 bits) {
  float4 colour;
  const int3 widths = packed_bits(image->type), highest = ((int3)1 << widths) - 1;
  if (widths.x) return (float4)(convert_float3((int3)bits.x >> packed_shifts(widths) & highest) / convert_float3(highest), 0);
  if (image->type == CLK_HALF_FLOAT) {
    EACH_ELEMENT(4) colour[i] = from_half_bits(bits[i]);
  } else if (is_srgb(image)) {
    colour = convert_float4(bits) / 255;
    _Pragma("nounroll") for (int i = 0; i < 3; ++i) {
      colour[i] = colour[i] <= 0.04045f ? colour[i] / 12.92f : powr((colour[i] + 0.055f) / 1.055f, 2.4f);
    }
  } else {
    colour = max(convert_float4(sign_extend(image, bits)) / channel_of(image).highest, -1.0f);
  }
  return colour;
}

// Such pixels are filtered as whole numbers and then scaled. All classes of image do so, and so round alike.
HELPER bool is_whole(View image) { return has_known_format() || ((image->type != CLK_FLOAT) & !is_unusual(image)); }

// A pixel, short of what `finish` does, which can wait until after filtering.
HELPER float4 decode(View image, uint4 bits) {
  const float4 whole = convert_float4(as_int4(bits));
  if (has_known_format()) return whole;
  if (RARELY(is_unusual(image))) return decode_unusual(image, bits);
  return image->type == CLK_FLOAT ? as_float4(bits) : whole;
}
HELPER float4 finish(View image, float4 colour) {
  if (__cruller_image_class() == R8_IMAGES) return (float4)(colour.x * (1.0f / 255), 0, 0, 1);
  if (__cruller_image_class() == RGBA8_IMAGES) return colour * (1.0f / 255);
  colour = is_whole(image) ? colour * channel_of(image).inverse : colour;
  return (float4)(colour.xyz, order_of(image).place.w == NONE ? 1 : colour.w);
}
HELPER uint4 finish(View image, uint4 bits) { return (uint4)(bits.xyz, order_of(image).place.w == NONE ? 1 : bits.w); }

// Every address mode clamps, so that no coordinate reads outside the image.
HELPER uint4 fetch(View image, int dimensions, bool is_array, int sampler, int3 at) {
  bool is_outside = false;
  EACH_ELEMENT(3) {
    if (i < dimensions) is_outside |= (uint)at[i] >= (uint)size_of(image)[i];
    if (i < dimensions || (i == 2 && is_array)) at[i] = clamp(at[i], 0, size_of(image)[i] - 1);
  }
  return load_pixel(image, at, is_outside & (ADDRESS_MODE(sampler) == CLK_ADDRESS_CLAMP));
}

// A coordinate in pixels, small enough to convert to an int.
HELPER float in_pixels(int sampler, float s, int size) {
  if (ADDRESS_MODE(sampler) == CLK_ADDRESS_REPEAT) s -= floor(s);
  if (ADDRESS_MODE(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) s = fabs(s - 2 * rint(s / 2));
  if (sampler & CLK_NORMALIZED_COORDS_TRUE) s *= size;
  s = s > -2 ? s : -2;
  return s < 0x1p30f ? s : 0x1p30f;
}
HELPER int wrap(int sampler, int at, int size) {
  return ADDRESS_MODE(sampler) != CLK_ADDRESS_REPEAT ? at : at < 0 ? at + size : at >= size ? at - size : at;
}
HELPER int layer(bool is_array, float z) { return is_array ? convert_int_sat_rte(z) : 0; }

HELPER uint4 fetch(View image, int dimensions, bool is_array, int sampler, float3 c) {
  int3 at = (int3)(0, 0, layer(is_array, c.z));
  EACH_ELEMENT(3) {
    if (i < dimensions) at[i] = wrap(sampler, floor(in_pixels(sampler, c[i], size_of(image)[i])), size_of(image)[i]);
  }
  return fetch(image, dimensions, is_array, sampler, at);
}

// Whole numbers hold no infinity, for which the shorter form would give a NaN.
HELPER float4 blend(View image, float4 a, float4 b, float weight) {
  return !is_whole(image) ? a * (1 - weight) + b * weight : a + (b - a) * weight;
}

HELPER float4 filter(View image, int dimensions, bool is_array, int sampler, float3 c) {
  // What lies outside is undefined here. Other CPU drivers blend in the border, and ffmpeg's remap shows it.
  if (ADDRESS_MODE(sampler) == CLK_ADDRESS_NONE) sampler |= CLK_ADDRESS_CLAMP;
  int3 low = (int3)(0, 0, layer(is_array, c.z)), high = low;
  float3 weight = 0;
  EACH_ELEMENT(3) {
    if (i >= dimensions) continue;
    const int size = size_of(image)[i];
    const float u = in_pixels(sampler, c[i], size) - 0.5f;
    weight[i] = u - floor(u);
    low[i] = wrap(sampler, floor(u), size);
    high[i] = wrap(sampler, (int)floor(u) + 1, size);
  }
#define TAP(X, Y, Z) decode(image, fetch(image, dimensions, is_array, sampler, (int3)(X.x, Y.y, Z.z)))
#define LINE(Y, Z) blend(image, TAP(low, Y, Z), TAP(high, Y, Z), weight.x)
#define PLANE(Z) blend(image, LINE(low, Z), LINE(high, Z), weight.y)
  return dimensions == 1 ? LINE(low, low) : dimensions == 2 ? PLANE(low) : blend(image, PLANE(low), PLANE(high), weight.z);
}

HELPER float4 sample(View image, int dimensions, bool is_array, int sampler, int3 c) {
  return finish(image, decode(image, fetch(image, dimensions, is_array, sampler, c)));
}
HELPER float4 sample(View image, int dimensions, bool is_array, int sampler, float3 c) {
  if (sampler & CLK_FILTER_LINEAR) return finish(image, filter(image, dimensions, is_array, sampler, c));
  return finish(image, decode(image, fetch(image, dimensions, is_array, sampler, c)));
}

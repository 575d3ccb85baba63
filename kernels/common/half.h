// Conversions between a half's bits and wider types, in integer and float arithmetic alone.
#pragma once

#include "common/rounding.h"

HELPER float widen_in_software(uint bits) {
  const uint magnitude = bits & 0x7fff;
  const uint normal = (magnitude << 13) + (magnitude < 0x7c00 ? 112 << 23 : 224 << 23);
  return as_float((magnitude < 0x400 ? as_uint((int)magnitude * 0x1p-24f) : normal) | (bits & 0x8000) << 16);
}

HELPER uint narrow_in_software(float x) {
  const uint magnitude = as_uint(x) & 0x7fffffff;
  const uint denormal = as_uint(as_float(magnitude) + 0.5f) - as_uint(0.5f);  // The sum's last place is 2^-24.
  const uint normal = min((magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13, 0x7c00u);
  return (magnitude > 0x7f800000 ? 0x7e00 : magnitude < 113 << 23 ? denormal : normal) | as_uint(x) >> 16 & 0x8000;
}

// Rounded to odd, a float keeps all that a second rounding, in any mode, needs to know.
HELPER float without_loss(float x) { return x; }
HELPER float without_loss(double x) {
  const float nearest = x;
  return nearest < x | nearest > x ? as_float(as_int(nearest) - (fabs(nearest) > fabs(x)) | 1) : nearest;
}

HELPER ushort narrow(float x) { return __cruller_narrow_float(x); }
#define narrow_rte narrow
#define DIRECTED(mode)                                               \
  HELPER ushort narrow##mode(float x) {                              \
    const ushort nearest = narrow(x);                                \
    const float back = __cruller_widen_half(nearest);                \
    return nearest + STEP##mode(signbit(x), (back > x), (back < x)); \
  }
DIRECTED(_rtz)
DIRECTED(_rtp)
DIRECTED(_rtn)

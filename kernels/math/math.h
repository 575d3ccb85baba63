// What the maths functions share. They have no tables and their branches are rare, so they vectorise well.
// The polynomials of floats are minimax fits. Coefficients are in increasing order.
#pragma once

#include "library.h"

bool __cruller_has_fma(void) __attribute__((const));

#define POLYNOMIAL(x, ...)                                                                        \
  ({                                                                                              \
    const __typeof__(+x) c[] = {__VA_ARGS__};                                                     \
    __typeof__(+x) sum = c[sizeof c / sizeof *c - 1];                                             \
    _Pragma("unroll") for (int i = sizeof c / sizeof *c - 2; i >= 0; --i) sum = sum * (x) + c[i]; \
    sum;                                                                                          \
  })

#define ROUNDER 0x1.8p23f  // Adding it rounds a small value to an integer, which is then in the sum's low bits.

// Unlike `clamp`, it keeps a NaN, and is two instructions.
HELPER float limit(float x, float low, float high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

// a * b - product, exactly, where `product` is a * b rounded or lies close to it.
HELPER float product_error(float a, float b, float product) {
  if (__cruller_has_fma()) return __builtin_fmaf(a, b, -product);
  const float a_high = as_float(as_uint(a) & 0xfffff000), b_high = as_float(as_uint(b) & 0xfffff000);
  const float a_low = a - a_high, b_low = b - b_high;
  return a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low;
}

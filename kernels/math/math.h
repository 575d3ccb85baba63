// What the single-precision maths shares. It has no tables and its branches are rare, so it vectorises well.
// The polynomials are minimax fits, with their coefficients in increasing order.
#pragma once

#include "library.h"

bool __cruller_has_fma(void) __attribute__((const));

#define POLYNOMIAL(x, ...)                                                                        \
  ({                                                                                              \
    const float c[] = {__VA_ARGS__};                                                              \
    float sum = c[sizeof c / sizeof *c - 1];                                                      \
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

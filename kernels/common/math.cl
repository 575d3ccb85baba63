// OpenCL C 3.0, 6.15.2: the transcendental functions. The scalars are libclc's (see libclc.txt), unless a back end's
// layer has its own.
#include "library.h"

#define UNARY(T, f) T PRIMITIVE libclc_##f(T); T BUILT_IN f(T x) { return libclc_##f(x); } VECTORISE1(T, f, T)
#define BINARY(T, f, B) \
  T PRIMITIVE libclc_##f(T, B); T BUILT_IN f(T a, B b) { return libclc_##f(a, b); } VECTORISE2(T, f, T, B)

#define TRANSCENDENTAL(T, ...)                                                                                      \
  UNARY(T, acos) UNARY(T, acosh) UNARY(T, acospi) UNARY(T, asin) UNARY(T, asinh) UNARY(T, asinpi) UNARY(T, atan)    \
  UNARY(T, atanh) UNARY(T, atanpi) UNARY(T, cbrt) UNARY(T, cos) UNARY(T, cosh) UNARY(T, cospi) UNARY(T, erf)        \
  UNARY(T, exp) UNARY(T, exp2) UNARY(T, exp10) UNARY(T, expm1) UNARY(T, lgamma) UNARY(T, log)                       \
  UNARY(T, log2) UNARY(T, log10) UNARY(T, log1p) UNARY(T, sin) UNARY(T, sinh) UNARY(T, sinpi) UNARY(T, tan)         \
  UNARY(T, tanh) UNARY(T, tanpi)                                                                                    \
  BINARY(T, atan2, T) BINARY(T, atan2pi, T) BINARY(T, hypot, T) BINARY(T, pow, T)                                   \
  BINARY(T, powr, T) BINARY(T, pown, int)                                                                           \
  T PRIMITIVE libclc_rootn(T, int); /* It flushes results near the denormals, which only these two roots give. */    \
  T BUILT_IN rootn(T x, int n) { return n == 1 ? x : n == -1 ? 1 / x : libclc_rootn(x, n); }                        \
  VECTORISE2(T, rootn, T, int)                                                                                      \
  T PRIMITIVE libclc_lgamma_r(T, private int*);                                                                     \
  T BUILT_IN lgamma_r(T x, private int* sign) { return libclc_lgamma_r(x, sign); }                                  \
  T BUILT_IN sincos(T x, private T* cosine) { *cosine = cos(x); return sin(x); }
FLOAT_TYPES(TRANSCENDENTAL)

// The reduced-precision forms. `half_` is `native_`, so a layer's `native_` must be good to 8192 ulp.
#define REDUCED1(f, value)                                        \
  float BUILT_IN native_##f(float x) { return value; }            \
  float BUILT_IN half_##f(float x) { return native_##f(x); }      \
  VECTORISE1(float, native_##f, float) VECTORISE1(float, half_##f, float)
#define REDUCED2(f, value)                                                \
  float BUILT_IN native_##f(float a, float b) { return value; }           \
  float BUILT_IN half_##f(float a, float b) { return native_##f(a, b); }  \
  VECTORISE2(float, native_##f, float, float) VECTORISE2(float, half_##f, float, float)
REDUCED1(cos, cos(x))
REDUCED1(sin, sin(x))
REDUCED1(tan, tan(x))
REDUCED1(exp, exp(x))
REDUCED1(exp2, exp2(x))
REDUCED1(exp10, exp10(x))
REDUCED1(log, log(x))
REDUCED1(log2, log2(x))
REDUCED1(log10, log10(x))
REDUCED1(recip, 1 / x)
REDUCED1(rsqrt, rsqrt(x))
REDUCED1(sqrt, sqrt(x))
REDUCED2(divide, a / b)
REDUCED2(powr, powr(a, b))

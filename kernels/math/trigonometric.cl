// Trigonometric functions of floats.
#include "math/math.h"

float PRIMITIVE libclc_sin(float);
float PRIMITIVE libclc_cos(float);
float PRIMITIVE libclc_tan(float);
float PRIMITIVE libclc_hypot(float, float);
SLOW_PATH float slow_sin(float x) { return libclc_sin(x); }
SLOW_PATH float slow_cos(float x) { return libclc_cos(x); }
SLOW_PATH float slow_tan(float x) { return libclc_tan(x); }
SLOW_PATH float slow_hypot(float a, float b) { return libclc_hypot(a, b); }

// Up to here, the products in `reduce` are exact.
#define REDUCTION_LIMIT 1e4f

// |x| is r + quadrant * pi / 2.
typedef struct { float sine, cosine; uint quadrant; } Reduced;
HELPER Reduced reduce(float x) {
  const float rounded = fabs(x) * M_2_PI_F + ROUNDER, n = rounded - ROUNDER;
  float r = n * -0x1.92p+0f + fabs(x);
  r = n * -0x1.fb4p-12f + r;
  r = n * -0x1.444p-24f + r;
  r = n * -0x1.68cp-39f + r;
  r = n * -0x1.1a6264p-54f + r;
  const float z = r * r;
  return (Reduced){r * z * POLYNOMIAL(z, -0.166666552f, 0.00833216682f, -0.000195156594f) + r,
                   POLYNOMIAL(z, 1, -0.5f, 0.0416666456f, -0.00138873525f, 2.44366129e-05f), as_uint(rounded)};
}
HELPER float flip_sign(float x, uint top_bit) { return as_float(as_uint(x) ^ (top_bit & 0x80000000)); }

HELPER float near_sin(float x) {
  const Reduced r = reduce(x);
  return flip_sign(r.quadrant & 1 ? r.cosine : r.sine, r.quadrant << 30 ^ as_uint(x));
}
HELPER float near_cos(float x) {
  const Reduced r = reduce(x);
  return flip_sign(r.quadrant & 1 ? r.sine : r.cosine, (r.quadrant + 1) << 30);
}
HELPER float near_tan(float x) {
  const Reduced r = reduce(x);
  return flip_sign((r.quadrant & 1 ? -r.cosine : r.sine) / (r.quadrant & 1 ? r.sine : r.cosine), as_uint(x));
}

#define CIRCULAR(f)                                                \
  float BUILT_IN f(float x) {                                      \
    float result = near_##f(x);                                    \
    if (RARELY(fabs(x) > REDUCTION_LIMIT)) result = slow_##f(x);   \
    return result;                                                 \
  }                                                                \
  float BUILT_IN half_##f(float x) { return f(x); }                \
  float BUILT_IN native_##f(float x) { return near_##f(x); }
CIRCULAR(sin)
CIRCULAR(cos)
CIRCULAR(tan)

// |x| is r + quadrant / 2, exactly. A float of 2^24 or more is even.
HELPER Reduced reduce_half_turns(float x) {
  x = fabs(x) < 0x1p24f ? fabs(x) : x - x;
  const float n = rint(2 * x), r = x - n / 2, z = r * r;
  const float sine = r * M_PI_F + r * (z * POLYNOMIAL(z, -5.16770922f, 2.54980706f, -0.589430139f) - 8.742278e-8f);
  return (Reduced){sine, POLYNOMIAL(z, 1, -4.93480220f, 4.05871007f, -1.33511506f, 0.231867559f), n == n ? (int)n : 0};
}
float BUILT_IN sinpi(float x) {
  const Reduced r = reduce_half_turns(x);
  return flip_sign(flip_sign(r.quadrant & 1 ? r.cosine : r.sine, r.quadrant << 30) + 0.0f, as_uint(x));
}
float BUILT_IN cospi(float x) {
  const Reduced r = reduce_half_turns(x);
  return flip_sign(r.quadrant & 1 ? r.sine : r.cosine, (r.quadrant + 1) << 30) + 0.0f;
}

// For x from 0 to 1.
HELPER float small_atan(float x) {
  const float z = x * x;
  return x * z * POLYNOMIAL(z, -0.333331674f, 0.199941367f, -0.142142087f, 0.106789395f, -0.0758057609f, 0.0435535163f,
                            -0.0165811684f, 0.00297458656f) + x;
}
float BUILT_IN atan(float x) {
  const bool is_steep = fabs(x) > 1;
  const float angle = small_atan(is_steep ? 1 / fabs(x) : fabs(x));
  return copysign(is_steep ? M_PI_2_F - angle : angle, x);
}
float BUILT_IN atan2(float y, float x) {
  const bool is_steep = fabs(y) > fabs(x);
  const float small = is_steep ? fabs(x) : fabs(y), large = is_steep ? fabs(y) : fabs(x);
  float angle = small_atan(small == large ? (small == 0 ? 0 : 1) : small / large);
  if (is_steep) angle = M_PI_2_F - angle;
  return copysign(signbit(x) ? M_PI_F - angle : angle, y);
}

float BUILT_IN hypot(float a, float b) {
  const float square = a * a + b * b;
  float result = sqrt(square);
  if (RARELY(!((square > 0x1p-100f) & (square < INFINITY)) & ((a != 0) | (b != 0)))) result = slow_hypot(a, b);
  return result;
}

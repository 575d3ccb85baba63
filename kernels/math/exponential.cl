// Exponentials, logarithms and powers of floats.
#include "math/math.h"

float PRIMITIVE libclc_pow(float, float);
float PRIMITIVE libclc_powr(float, float);
SLOW_PATH float slow_pow(float x, float y) { return libclc_pow(x, y); }
SLOW_PATH float slow_powr(float x, float y) { return libclc_powr(x, y); }

// For a finite dividend, and a divisor from 1 to 2^64. A layer may have a quicker way.
__attribute__((weak)) float __cruller_tame_divide(float a, float b) { return a / b; }

// x * 2^n, where `rounded` is n + ROUNDER. Two steps reach both the denormals and infinity.
HELPER float scale(float x, float rounded) {
  const uint biased = as_uint(rounded) - as_uint(ROUNDER) + 2 * 127, first = biased / 2;
  return x * as_float(first << 23) * as_float((biased - first) << 23);
}

HELPER float small_exp2(float r) {
  return POLYNOMIAL(r, 1, 0.693147182f, 0.240226477f, 0.0555033199f, 0.00961843971f, 0.00133991323f, 0.000153531539f);
}
HELPER float small_expm1(float r) {
  return r * r * POLYNOMIAL(r, 0.49999994f, 0.166665196f, 0.0416684076f, 0.00836891402f, 0.00138141902f) + r;
}
// x - n * ln 2. The first part of the constant is short enough for its product to be exact.
HELPER float less_ln2(float x, float n) { return n * 2.12194440e-4f + (n * -0.693359375f + x); }

float BUILT_IN exp(float x) {
  x = limit(x, -105, 89);
  const float rounded = x * M_LOG2E_F + ROUNDER;
  return scale(1 + small_expm1(less_ln2(x, rounded - ROUNDER)), rounded);
}
float BUILT_IN exp2(float x) {
  x = limit(x, -152, 129);
  const float rounded = x + ROUNDER;
  return scale(small_exp2(x - (rounded - ROUNDER)), rounded);
}
float BUILT_IN exp10(float x) {
  x = limit(x, -46, 39);
  const float rounded = x * 3.32192809f + ROUNDER, n = rounded - ROUNDER;
  const float r = n * -2.48745664e-4f + (n * -0.30078125f + x);
  return scale(1 + small_expm1(r * M_LN10_F), rounded);
}
float BUILT_IN tanh(float x) {
  const float twice = 2 * limit(fabs(x), 0, 10), rounded = twice * M_LOG2E_F + ROUNDER;
  const float power = as_float((as_uint(rounded) + 127) << 23);
  const float grown = power * small_expm1(less_ln2(twice, rounded - ROUNDER)) + (power - 1);
  return copysign(__cruller_tame_divide(grown, grown + 2), x);
}

float BUILT_IN native_exp2(float x) {
  x = limit(x, -152, 129);
  const float rounded = x + ROUNDER, r = x - (rounded - ROUNDER);
  const float small = POLYNOMIAL(r, 1, 0.693123996f, 0.24024111f, 0.055908002f, 0.00958270114f);
  return scale(small, rounded);
}
float BUILT_IN native_exp(float x) { return native_exp2(x * M_LOG2E_F); }
float BUILT_IN native_exp10(float x) { return native_exp2(x * 3.32192809f); }

HELPER bool is_positive_normal(float x) { return as_uint(x) - 0x00800000u < 0x7f000000u; }

// A positive normal x is (1 + f) * 2^e, with 1 + f between the roots of a half and of two.
typedef struct { float f, e; } Split;
HELPER Split split(float x) {
  const int e = (int)(as_uint(x) - as_uint(M_SQRT1_2_F)) >> 23;
  return (Split){as_float(as_uint(x) - ((uint)e << 23)) - 1, e};
}
// The same for any x: its logarithm is in `e` if that is not finite.
HELPER Split split_any(float x) {
  if (!RARELY(!is_positive_normal(x))) return split(x);
  const Split scaled = split(x * 0x1p23f);
  const float special = x == 0 ? -INFINITY : x < 0 ? NAN : x;
  return (Split){scaled.f, x > 0 && x < 1 ? scaled.e - 23 : special};
}
// log(1 + f) - f
HELPER float log_tail(float f) {
  return f * f * POLYNOMIAL(f, -0.499999911f, 0.333339512f, -0.250017554f, 0.199620724f, -0.165705085f, 0.149179742f,
                            -0.143075183f, 0.0873483643f);
}

float BUILT_IN log(float x) {
  const Split s = split_any(x);
  return s.e * M_LN2_F + (s.f + log_tail(s.f));
}
HELPER float small_log2(float f) { return (f + log_tail(f)) * (M_LOG2E_F - 1) + log_tail(f) + f; }
float BUILT_IN log2(float x) {
  const Split s = split_any(x);
  return small_log2(s.f) + s.e;
}
float BUILT_IN log10(float x) {
  const Split s = split_any(x);
  return s.e * 0.301029996f + (s.f * M_LOG10E_F + (s.f * -1.01030e-8f + log_tail(s.f) * M_LOG10E_F));
}
float BUILT_IN native_log2(float x) {
  const Split s = split_any(x);
  return s.f * POLYNOMIAL(s.f, 1.44269645f, -0.721363604f, 0.480626762f, -0.359371662f, 0.295699537f, -0.26932013f,
                          0.171624362f) + s.e;
}
float BUILT_IN native_log(float x) { return native_log2(x) * M_LN2_F; }
float BUILT_IN native_log10(float x) { return native_log2(x) * 0.301029996f; }

// An estimate, and one step of Newton's method.
float BUILT_IN cbrt(float x) {
  const float root = native_exp2(native_log2(fabs(x)) * (1.0f / 3));
  const float better = root + (fabs(x) / (root * root) - root) * (1.0f / 3);
  // The root is also 0 for a denormal that the device flushes.
  return copysign((root == 0) | isinf(root) ? root : better, x);
}

// y magnifies the error of the logarithm. Up to 8, which covers every gamma curve, that stays well within 16 ulp.
HELPER float gentle_pow(float x, float y) {
  const Split s = split(x);
  const float whole = y * s.e, part = y * (log_tail(s.f) * M_LOG2E_F + s.f * M_LOG2E_F) + product_error(y, s.e, whole);
  const float rounded = whole + part + ROUNDER;
  return scale(small_exp2(whole - (rounded - ROUNDER) + part), limit(rounded, ROUNDER - 153, ROUNDER + 130));
}

// Beyond that, the logarithm is carried in two floats.
HELPER float steep_pow(float x, float y) {
  const float two_log2e = 0x1.715476p+1f, two_log2e_low = 0x1.4ae0cp-25f;
  const Split x_split = split(x);
  const float f = x_split.f, divisor = 2 + f, inverse = __cruller_tame_divide(1, divisor);
  const float s = f * inverse, s_low = (product_error(s, divisor, f) + s * (f - (divisor - 2))) * -inverse;
  const float z = s * s, head = two_log2e * s;
  const float tail = s * (z * POLYNOMIAL(z, 0.961798251f, 0.576753736f, 0.430966347f) + two_log2e_low) +
                     (two_log2e * s_low + product_error(two_log2e, s, head));
  const float log = x_split.e + head, log_low = (x_split.e - log + head) + tail;

  y = limit(y, -0x1p40f, 0x1p40f);
  const float power = y * log, power_low = y * log_low + product_error(y, log, power);
  const float rounded = limit(power + power_low, -153, 130) + ROUNDER;
  return scale(small_exp2(limit(power - (rounded - ROUNDER) + power_low, -1, 1)), rounded);
}

// For a positive normal x.
HELPER float plain_pow(float x, float y) { return RARELY(fabs(y) > 8) ? steep_pow(x, y) : gentle_pow(x, y); }

float BUILT_IN pow(float x, float y) {
  float result = plain_pow(fabs(x), y);
  if (RARELY(!is_positive_normal(x) | isnan(y))) {
    if (x == 0) result = y > 0 ? 0 : y < 0 ? INFINITY : 1;
    if (signbit(x) & (trunc(y) == y) & (trunc(y / 2) != y / 2)) result = -result;
    if ((x < 0) & (trunc(y) != y)) result = NAN;
    if (RARELY(((x != 0) & !isnormal(x)) | isnan(y))) result = slow_pow(x, y);
  }
  return y == 2 ? x * x : result;
}
float BUILT_IN powr(float x, float y) {
  float result = plain_pow(x, y);
  if (RARELY(!is_positive_normal(x) | !isfinite(y))) result = !(x >= 0) ? NAN : (x == 0) & (y > 0) ? 0 : slow_powr(x, y);
  return result;
}
float BUILT_IN native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }
float BUILT_IN half_powr(float x, float y) { return powr(x, y); }

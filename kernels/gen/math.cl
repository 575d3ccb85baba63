// What the EU's extended maths unit speeds up. Its exp2, sqrt and rsqrt are within OpenCL's limits, but its log2, sin
// and cos have an absolute error, and serve only the `native_` forms.
#include "math/math.h"
#include "gen/gen.h"

#define MATH(function, x) __cruller_gen_math(function, x, 0)

__attribute__((weak)) bool __cruller_has_fma(void) { return true; }

float BUILT_IN rsqrt(float x) { return MATH(RSQRT, x); }
float BUILT_IN exp2(float x) { return MATH(EXP2, x); }
// The rounding error of x * log2(base) is carried, since the power magnifies it.
HELPER float power_of(float x, float log2_high, float log2_low) {
  x = limit(x, -200, 200);
  const float power = x * log2_high, whole = trunc(power);
  return MATH(EXP2, x * log2_low + __builtin_fmaf(x, log2_high, -whole)) * MATH(EXP2, whole);
}
float BUILT_IN exp(float x) { return power_of(x, 0x1.715476p+0f, 0x1.4ae0cp-26f); }
float BUILT_IN exp10(float x) { return power_of(x, 0x1.a934fp+1f, 0x1.2f346ep-24f); }

float BUILT_IN native_exp2(float x) { return MATH(EXP2, x); }
float BUILT_IN native_log2(float x) { return MATH(LOG2, x); }
float BUILT_IN native_sin(float x) { return MATH(SIN, x); }
float BUILT_IN native_cos(float x) { return MATH(COS, x); }
float BUILT_IN native_tan(float x) { return __cruller_gen_math(DIVIDE, MATH(SIN, x), MATH(COS, x)); }
float BUILT_IN native_recip(float x) { return MATH(INV, x); }
float BUILT_IN native_divide(float a, float b) { return a * MATH(INV, b); }
float BUILT_IN native_powr(float x, float y) { return __cruller_gen_math(POW, x, y); }
// The reciprocal of a very large or small divisor is out of range.
float BUILT_IN half_divide(float a, float b) { return a / b; }
float BUILT_IN half_log(float x) { return log(x); }
float BUILT_IN half_log2(float x) { return log2(x); }
float BUILT_IN half_log10(float x) { return log10(x); }

#define SATURATING_VECTOR(N, T, mode) \
  T##N BUILT_IN convert_##T##N##_sat##mode(float##N x) { RETURN_EACH(T, N, convert_##T##_sat##mode(x[i])) }
#define SATURATING(T, mode, round)                                                                                  \
  T BUILT_IN convert_##T##_sat##mode(float x) { return __cruller_gen_saturate(round(x), sizeof(T), IS_SIGNED(T)); } \
  VECTOR_WIDTHS(SATURATING_VECTOR, T, mode)
#define SATURATING_MODES(T) \
  SATURATING(T, , ) SATURATING(T, _rtz, ) SATURATING(T, _rte, rint) SATURATING(T, _rtp, ceil) SATURATING(T, _rtn, floor)
SATURATING_MODES(char) SATURATING_MODES(uchar) SATURATING_MODES(short) SATURATING_MODES(ushort)
SATURATING_MODES(int) SATURATING_MODES(uint)

// What the special function unit speeds up. Its square roots and exp2 are within OpenCL's limits; its log2, sine and
// cosine serve only the native forms (PTX ISA, 9.7.3).
#include "library.h"

#define UNIT(f) float __cruller_ptx_##f(float) __attribute__((const));
UNIT(reciprocal) UNIT(sqrt) UNIT(rsqrt) UNIT(exp2) UNIT(normal_exp2) UNIT(log2) UNIT(sin) UNIT(cos)

// A correctly rounded division would branch round a call, for operands that this never has.
__attribute__((weak)) float __cruller_tame_divide(float a, float b) {
  const float inverse = __cruller_ptx_reciprocal(b), quotient = a * inverse;
  return __builtin_fmaf(__builtin_fmaf(-quotient, b, a), inverse, quotient);
}

float BUILT_IN sqrt(float x) { return __cruller_ptx_sqrt(x); }
VECTORISE1(float, sqrt, float)
float BUILT_IN rsqrt(float x) { return __cruller_ptx_rsqrt(x); }
float BUILT_IN exp2(float x) { return __cruller_ptx_exp2(x); }

// The power of two is split into a whole part, within the normal range, and a rest that the unit takes.
float BUILT_IN exp(float x) {
  const float rounder = 0x1.8p23f + 127;
  // A multiply-add saturates to 0..1 at no cost, so the range is scaled to that.
  const float along = fmin(fmax(__builtin_fmaf(x, M_LOG2E_F / 253, 126.0f / 253), 0), 1);
  const float rounded = __builtin_fmaf(along, 253, rounder - 126);
  const float rest = __builtin_fmaf(x, 1.92596303e-8f, __builtin_fmaf(x, M_LOG2E_F, rounder - rounded));
  return __cruller_ptx_normal_exp2(rest) * as_float(as_uint(rounded) << 23);
}

float BUILT_IN native_exp2(float x) { return __cruller_ptx_exp2(x); }
float BUILT_IN native_log2(float x) { return __cruller_ptx_log2(x); }
float BUILT_IN native_sin(float x) { return __cruller_ptx_sin(x); }
float BUILT_IN native_cos(float x) { return __cruller_ptx_cos(x); }
// Near 1 the unit's logarithm has a large relative error.
float BUILT_IN half_log(float x) { return log(x); }
float BUILT_IN half_log2(float x) { return log2(x); }
float BUILT_IN half_log10(float x) { return log10(x); }

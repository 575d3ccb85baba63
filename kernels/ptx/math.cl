// What the special function unit speeds up. Its square roots and exp2 are within OpenCL's limits; its log2, sine and
// cosine serve only the native forms (PTX ISA, 9.7.3).
#include "library.h"

#define UNIT(f) float __cruller_ptx_##f(float) __attribute__((const));
UNIT(sqrt) UNIT(rsqrt) UNIT(exp2) UNIT(log2) UNIT(sin) UNIT(cos)

float BUILT_IN sqrt(float x) { return __cruller_ptx_sqrt(x); }
VECTORISE1(float, sqrt, float)
float BUILT_IN rsqrt(float x) { return __cruller_ptx_rsqrt(x); }
float BUILT_IN exp2(float x) { return __cruller_ptx_exp2(x); }

// The product's rounding error, which the exponential magnifies, is put back to first order.
float BUILT_IN exp(float x) {
  x = x < -105 ? -105 : x > 89 ? 89 : x;
  const float power = x * M_LOG2E_F, error = __builtin_fmaf(x, 1.92596303e-8f, __builtin_fmaf(x, M_LOG2E_F, -power));
  const float root = __cruller_ptx_exp2(power);
  return root == INFINITY ? root : __builtin_fmaf(root, error * M_LN2_F, root);
}

float BUILT_IN native_exp2(float x) { return __cruller_ptx_exp2(x); }
float BUILT_IN native_log2(float x) { return __cruller_ptx_log2(x); }
float BUILT_IN native_sin(float x) { return __cruller_ptx_sin(x); }
float BUILT_IN native_cos(float x) { return __cruller_ptx_cos(x); }
// Near 1 the unit's logarithm has a large relative error.
float BUILT_IN half_log(float x) { return log(x); }
float BUILT_IN half_log2(float x) { return log2(x); }
float BUILT_IN half_log10(float x) { return log10(x); }

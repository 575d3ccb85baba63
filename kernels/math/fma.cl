// Fused multiply-add, for processors that may lack the instruction.
#include "math/math.h"

// The product is exact in a double. The sum is rounded to odd, after which a second rounding does no harm.
__attribute__((weak)) float __cruller_fma_f32(float a, float b, float c) {
  if (__cruller_has_fma()) return __builtin_fmaf(a, b, c);
  const double product = (double)a * b, sum = product + c;
  const double from_c = sum - product, error = (product - (sum - from_c)) + (c - from_c);
  const long bits = as_long(sum);
  const long odd = (bits - ((bits ^ as_long(error)) < 0)) | 1;
  return error < 0 | error > 0 ? as_double(odd) : sum;
}

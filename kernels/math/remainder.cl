// The remainder of floats.
#include "math/math.h"

SLOW_PATH float slow_fmod(float a, float b) { return __cruller_long_fmod(a, b); }

// A rounded quotient that is small is right, or one too large. Either way the remainder fits a float exactly.
float BUILT_IN fmod(float a, float b) {
  const float x = fabs(a), y = fabs(b), times = trunc(x / y);
  const float rest = __cruller_has_fma() ? __builtin_fmaf(-times, y, x) : (float)(x - (double)times * y);
  float result = copysign(rest < 0 ? rest + y : rest, a);
  // With a tiny divisor `rest` may be a denormal, whose sign is lost on a device that flushes them.
  if (RARELY(!(times < 0x1p23f) | isinf(y) | (y < 0x1p-100f))) result = slow_fmod(a, b);
  return result;
}

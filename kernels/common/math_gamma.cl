// tgamma, by Stirling's series (Abramowitz and Stegun, 6.1.40). The exponential of lgamma would lose hundreds of ulp.
#include "library.h"

#define TGAMMA(T, start, limit)                                                                          \
  T BUILT_IN tgamma(T x) {                                                                               \
    const bool reflected = x < -1;                                                                       \
    const T given = reflected ? -x : x;                                                                  \
    /* Gamma(x) = Gamma(x + n) / (x (x + 1) ... (x + n - 1)). Each sum is rounded, so what it loses is made good. */ \
    T divisor = 1, lost = 0, y = given;                                                                  \
    for (int n = 1; y < start; ++n) {                                                                    \
      divisor *= n == 1 ? 1 : y;                                                                         \
      y = given + n;                                                                                     \
      const T error = fabs(given) < n ? given - (y - n) : n - (y - given);                               \
      lost += error * (y < start ? (y == 0 ? 0 : -1 / y) : log(y));                                      \
    }                                                                                                    \
    const bool shifted = given < start;                                                                  \
    y = fmin(y, limit);                                                                                  \
    const T r = 1 / y, s = r * r;                                                                        \
    const T series = r * ((T)(1.0 / 12) + s * ((T)(-1.0 / 360) + s * ((T)(1.0 / 1260) + s * ((T)(-1.0 / 1680) + \
                     s * ((T)(1.0 / 1188) + s * ((T)(-691.0 / 360360) + s * (T)(1.0 / 156)))))));        \
    const T root = pow(y, y / 2 - (T)0.25f); /* Its square would overflow before the result does. */     \
    const T rest = root * exp(-y) * (T)2.5066282746310005024 * exp(series + lost) / divisor;             \
    if (isnan(x) || (x < 0 && x == floor(x))) return NAN;                                                \
    if (reflected) return (T)M_PI / (sinpi(x) * (shifted ? 1 : given) * rest) / root;                    \
    return rest * root / (shifted ? given : 1);                                                          \
  }                                                                                                      \
  VECTORISE1(T, tgamma, T)
TGAMMA(float, 4, 48.0f)
TGAMMA(double, 10, 200.0)

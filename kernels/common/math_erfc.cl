// erfc of a float. libclc's needs doubles, and gives 0 for a denormal result.
#include "library.h"

float BUILT_IN erfc(float x) {
  // erfc(a) * exp(a * a) * (1 + 2 * a), interpolated at Chebyshev's points in t, in increasing order.
  const float scaled[] = {1.27697838f, -0.0927639562f, -0.166030427f, 0.16405506f, -0.0542140764f,
                          -0.00806145042f, 0.00866313716f, 0.00132829174f, -0.0012623772f, -0.000423322257f};
  const float a = fabs(x) > 10.1f ? 10.1f : fabs(x), t = (a - 2) / (a + 2);
  float sum = 0;
  _Pragma("unroll") for (int i = sizeof scaled / sizeof *scaled - 1; i >= 0; --i) sum = sum * t + scaled[i];
  const float high = as_float(as_uint(a) & 0xfffff000);  // Its square is exact.
  const float tail = sum / (1 + 2 * a) * exp((high - a) * (high + a)) * exp(-high * high);
  return x < 0 ? 2 - tail : tail;
}

double PRIMITIVE libclc_erfc(double);
double BUILT_IN erfc(double x) { return libclc_erfc(x); }
VECTORISE1(float, erfc, float)
VECTORISE1(double, erfc, double)

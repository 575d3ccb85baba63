// The commonest functions of doubles, with no tables, which a packet would have to read lane by lane.
// The polynomials are Taylor's, cut where the next term is below 2^-57.
#include "math/math.h"

double PRIMITIVE libclc_sin(double);
double PRIMITIVE libclc_cos(double);
double PRIMITIVE libclc_tan(double);
double PRIMITIVE libclc_pow(double, double);
SLOW_PATH double slow_sin(double x) { return libclc_sin(x); }
SLOW_PATH double slow_cos(double x) { return libclc_cos(x); }
SLOW_PATH double slow_tan(double x) { return libclc_tan(x); }
SLOW_PATH double slow_pow(double x, double y) { return libclc_pow(x, y); }

#define DOUBLE_ROUNDER 0x1.8p52

// The first part of each constant is short enough for its product with an exponent to be exact.
#define LN2_HIGH 0x1.62e42feep-1
#define LN2_LOW 0x1.a39ef35793c76p-33
#define LOG10_2_HIGH 0x1.34413509f6p-2
#define LOG10_2_LOW 0x1.9fef311f12b36p-42

HELPER double limit(double x, double low, double high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

// e^r * 2^n, where `rounded` is n + DOUBLE_ROUNDER. Two steps reach both the denormals and infinity.
HELPER double scaled_exp(double r, double rounded) {
  const double tail = POLYNOMIAL(r, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320, 1. / 362880,
                                 1. / 3628800, 1. / 39916800, 1. / 479001600, 1. / 6227020800);
  const ulong biased = as_ulong(rounded) - as_ulong(DOUBLE_ROUNDER) + 2 * 1023, first = biased / 2;
  return (r * r * tail + r + 1) * as_double(first << 52) * as_double((biased - first) << 52);
}

double BUILT_IN exp(double x) {
  x = limit(x, -746.0, 710.0);
  const double rounded = x * M_LOG2E + DOUBLE_ROUNDER, n = rounded - DOUBLE_ROUNDER;
  return scaled_exp(n * -LN2_LOW + (n * -LN2_HIGH + x), rounded);
}
double BUILT_IN exp2(double x) {
  x = limit(x, -1077.0, 1025.0);
  const double rounded = x + DOUBLE_ROUNDER;
  return scaled_exp((x - (rounded - DOUBLE_ROUNDER)) * M_LN2, rounded);
}
double BUILT_IN exp10(double x) {
  x = limit(x, -324.0, 309.0);
  const double rounded = x * (M_LN10 / M_LN2) + DOUBLE_ROUNDER, n = rounded - DOUBLE_ROUNDER;
  return scaled_exp((n * -LOG10_2_LOW + (n * -LOG10_2_HIGH + x)) * M_LN10, rounded);
}

HELPER bool is_positive_normal(double x) { return (x >= DBL_MIN) & (x < INFINITY); }

// The natural logarithm is e * ln 2 + f + tail. One that is not finite is in `e`.
typedef struct { double e, f, tail; } Logarithm;
HELPER Logarithm logarithm(double x) {
  double more = 0;
  if (RARELY(!is_positive_normal(x))) {
    more = x == 0 ? -INFINITY : x < 0 ? NAN : x < 1 ? -54 : x;
    x *= 0x1p54;
  }
  const ulong field = (as_ulong(x) + (as_ulong(1.0) - as_ulong(M_SQRT1_2))) >> 52;
  const double f = as_double(as_ulong(x) - (field << 52) + as_ulong(1.0)) - 1, s = f / (2 + f), z = s * s;
  const double series = POLYNOMIAL(z, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13, 2. / 15, 2. / 17, 2. / 19, 2. / 21);
  const double e = as_double(as_ulong(0x1p52) + field) - (0x1p52 + 1023);
  return (Logarithm){e + more, f, s * (z * series - f)};
}

double BUILT_IN log(double x) {
  const Logarithm l = logarithm(x);
  return l.e * LN2_HIGH + (l.e * LN2_LOW + l.tail + l.f);
}
HELPER double small_log2(Logarithm l) { return (l.f + l.tail) * 0x1.c551d94ae0bf8p-2 + l.tail + l.f; }  // log2(e) - 1
double BUILT_IN log2(double x) {
  const Logarithm l = logarithm(x);
  return l.e + small_log2(l);
}
double BUILT_IN log10(double x) {
  const Logarithm l = logarithm(x);
  return l.e * LOG10_2_HIGH + (l.f * M_LOG10E + (l.tail * M_LOG10E + l.e * LOG10_2_LOW));
}

// y magnifies the error of the logarithm. Up to 8, that stays within 16 ulp. Its top half times `e` is exact.
double BUILT_IN pow(double x, double y) {
  const Logarithm l = logarithm(x);
  const double top = as_double(as_ulong(y) >> 26 << 26);
  const double whole = top * l.e, part = y * small_log2(l) + (y - top) * l.e, rounded = whole + part + DOUBLE_ROUNDER;
  double result = scaled_exp((whole - (rounded - DOUBLE_ROUNDER) + part) * M_LN2,
                             limit(rounded, DOUBLE_ROUNDER - 1078, DOUBLE_ROUNDER + 1026));
  if (RARELY(!is_positive_normal(x) | !(fabs(y) <= 8))) result = slow_pow(x, y);
  return y == 2 ? x * x : y == 1 ? x : result;
}

// Up to here, the products in `reduce` are exact.
#define REDUCTION_LIMIT 1e6

// |x| is r + quadrant * pi / 2.
typedef struct { double sine, cosine; ulong quadrant; } Reduced;
HELPER Reduced reduce(double x) {
  const double rounded = fabs(x) * M_2_PI + DOUBLE_ROUNDER, n = rounded - DOUBLE_ROUNDER;
  double r = n * -0x1.921fb544p+0 + fabs(x);
  r = n * -0x1.0b4611a6p-34 + r;
  r = n * -0x1.3198a2ep-69 + r;
  r = n * -0x1.b839a252049c1p-104 + r;
  const double z = r * r;
  const double odd = POLYNOMIAL(z, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880, -1. / 39916800, 1. / 6227020800,
                                -1. / 1307674368000, 1. / 355687428096000);
  const double even = POLYNOMIAL(z, 1, -1. / 2, 1. / 24, -1. / 720, 1. / 40320, -1. / 3628800, 1. / 479001600,
                                 -1. / 87178291200, 1. / 20922789888000);
  return (Reduced){r * z * odd + r, even, as_ulong(rounded)};
}
HELPER double flip_sign(double x, ulong top_bit) { return as_double(as_ulong(x) ^ (top_bit & 1ul << 63)); }

#define CIRCULAR(f, size, sign)                                  \
  double BUILT_IN f(double x) {                                  \
    const Reduced r = reduce(x);                                 \
    const bool is_odd = r.quadrant & 1;                          \
    double result = flip_sign(size, sign);                       \
    if (RARELY(fabs(x) > REDUCTION_LIMIT)) result = slow_##f(x); \
    return result;                                               \
  }
CIRCULAR(sin, is_odd ? r.cosine : r.sine, r.quadrant << 62 ^ as_ulong(x))
CIRCULAR(cos, is_odd ? r.sine : r.cosine, (r.quadrant + 1) << 62)
CIRCULAR(tan, (is_odd ? -r.cosine : r.sine) / (is_odd ? r.sine : r.cosine), as_ulong(x))

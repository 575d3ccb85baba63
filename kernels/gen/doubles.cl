// What the EU lacks for doubles, correctly rounded. jit/gen/double_routines.cpp calls these, so they must not
// themselves divide, take a root or round.
#include "gen/gen.h"

#define ROUTINE __attribute__((weak))
#define FMA __builtin_fma
#define FRACTION 0xffffffffffffful

HELPER double signed_as(double x, double other) { return __builtin_copysign(x, other); }
HELPER double step_by(double x, long places) { return as_double(as_long(x) + places); }
HELPER bool is_ordinary(double x) { return x != 0 & __builtin_fabs(x) < INFINITY; }

// Sums from 2^52 up have no fraction.
HELPER double nearest(double x) {
  const double size = __builtin_fabs(x);
  return size < 0x1p52 ? signed_as(size + 0x1p52 - 0x1p52, x) : x;
}
HELPER double below(double x) { return nearest(x) > x ? nearest(x) - 1 : nearest(x); }
ROUTINE double __cruller_double_rint(double x) { return nearest(x); }
ROUTINE double __cruller_double_floor(double x) { return below(x); }
ROUTINE double __cruller_double_ceil(double x) { return -below(-x); }
ROUTINE double __cruller_double_trunc(double x) { return signed_as(below(__builtin_fabs(x)), x); }

// The magnitude of an ordinary number, as digits * 2^exponent, with the digits in [1, 2).
typedef struct { double digits; int exponent; } Scientific;
HELPER Scientific scientific(double x) {
  const bool is_denormal = __builtin_fabs(x) < DBL_MIN;
  const ulong bits = as_ulong(is_denormal ? x * 0x1p54 : x);
  return (Scientific){as_double(bits & FRACTION | as_ulong(1.0)), (int)(bits >> 52 & 0x7ff) - (is_denormal ? 1077 : 1023)};
}

// x * 2^exponent, where x is already rounded and the true value lies on the side of it that `error` says.
HELPER double rescaled(double x, double error, int exponent) {
  const int field = (int)(as_ulong(x) >> 52) + exponent;
  if (RARELY(field < 1)) {
    const ulong halves = ((as_ulong(x) & FRACTION) + FRACTION + 1) * 2 + (error > 0) - (error < 0);
    const int shift = __builtin_elementwise_min(2 - field, 60);
    return as_double((halves + (1ul << (shift - 1)) - 1 + (halves >> shift & 1)) >> shift);
  }
  return field > 2046 ? INFINITY : step_by(x, (long)exponent << 52);
}

// Newton's method leaves the quotient or its neighbour, and the exact remainders tell which is nearer.
ROUTINE double __cruller_double_divide(double a, double b) {
  const Scientific x = scientific(a), y = scientific(b);
  double inverse = __cruller_gen_math(INV, y.digits, 0);
  inverse = FMA(FMA(-y.digits, inverse, 1), inverse, inverse);
  double quotient = x.digits * inverse;
  quotient = FMA(FMA(-quotient, y.digits, x.digits), inverse, quotient);
  const double rest = FMA(-quotient, y.digits, x.digits);
  const double other = step_by(quotient, rest > 0 ? 1 : -1), other_rest = FMA(-other, y.digits, x.digits);
  const bool is_nearer = __builtin_fabs(other_rest) < __builtin_fabs(rest);
  const double size = rescaled(is_nearer ? other : quotient, is_nearer ? other_rest : rest, x.exponent - y.exponent);
  const double special = a * signed_as(b == 0 ? INFINITY : is_ordinary(b) ? 1 : b == b ? 0 : b, b);
  return is_ordinary(a) & is_ordinary(b) ? signed_as(size, special) : special;
}

// The last step is Tuckerman's test: a root is nearest if x lies between its products with its two neighbours.
ROUTINE double __cruller_double_sqrt(double a) {
  const Scientific parts = scientific(a);
  const double x = parts.exponent & 1 ? 2 * parts.digits : parts.digits;
  const double estimate = __cruller_gen_math(RSQRT, x, 0);
  double root = x * estimate, half_inverse = 0.5 * estimate;
  const double error = FMA(-root, half_inverse, 0.5);
  root = FMA(root, error, root);
  half_inverse = FMA(half_inverse, error, half_inverse);
  root = FMA(FMA(-root, root, x), half_inverse, root);
  root = step_by(root, (FMA(-root, step_by(root, 1), x) > 0) - (FMA(-root, step_by(root, -1), x) <= 0));
  return a < 0 ? NAN : is_ordinary(a) ? step_by(root, (long)(parts.exponent >> 1) << 52) : a;
}

// Fused multiply-add of doubles, for processors that lack the instruction.
#include "math/math.h"

typedef unsigned _BitInt(128) Wide;

// A finite number that is not zero, as digits * 2^exponent, with its first digit in bit 52.
typedef struct { ulong digits; int exponent; } Parts;
HELPER Parts parts_of(double x) {
  const int field = as_ulong(x) >> 52 & 0x7ff;
  const ulong digits = as_ulong(x) & 0xfffffffffffff | (ulong)(field != 0) << 52;
  const int shift = __builtin_clzl(digits) - 11;
  return (Parts){digits << shift, field + (field == 0) - 1075 - shift};
}

// The last bit remembers whether any were lost.
HELPER Wide shift_down(Wide x, int by) { return by > 127 ? x != 0 : x >> by | (x >> by << by != x); }

SLOW_PATH double fma_in_software(double a, double b, double c) {
  if (!__builtin_isfinite(a) || !__builtin_isfinite(b) || a == 0 || b == 0) return a * b + c;
  if (!__builtin_isfinite(c)) return c;
  if (c == 0) return a * b;
  const Parts pa = parts_of(a), pb = parts_of(b), pc = parts_of(c);
  const int product_exponent = pa.exponent + pb.exponent - 20, addend_exponent = pc.exponent - 73;
  int exponent = __builtin_elementwise_max(product_exponent, addend_exponent);
  const Wide product = shift_down((Wide)pa.digits * pb.digits << 20, exponent - product_exponent);
  const Wide addend = shift_down((Wide)pc.digits << 73, exponent - addend_exponent);
  const bool opposed = (as_long(a) ^ as_long(b) ^ as_long(c)) < 0;
  const Wide sum = !opposed ? product + addend : product > addend ? product - addend : addend - product;
  if (sum == 0) return 0;
  const ulong sign = (as_ulong(c) >> 63 ^ (opposed && product > addend)) << 63;

  // Keep 53 digits, or fewer for a denormal, and two more to round by.
  const int length = sum >> 64 ? 128 - __builtin_clzl(sum >> 64) : 64 - __builtin_clzl(sum);
  const int dropped = __builtin_elementwise_max(length - 55, -1076 - exponent);
  const ulong digits = dropped > 0 ? shift_down(sum, dropped) : sum << -dropped;
  exponent = __builtin_elementwise_min(exponent + dropped + 1076, 2047);
  const ulong magnitude = ((ulong)exponent << 52) + ((digits + 1 + (digits >> 2 & 1)) >> 2);
  return as_double(sign | __builtin_elementwise_min(magnitude, as_ulong((double)INFINITY)));
}

__attribute__((weak)) double __cruller_fma_f64(double a, double b, double c) {
  return __cruller_has_fma() ? __builtin_fma(a, b, c) : fma_in_software(a, b, c);
}

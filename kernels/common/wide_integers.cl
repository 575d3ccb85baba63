// Arithmetic on `long long`, for passes/wide_integers.cpp. Each is named for an instruction of LLVM's, and a number is
// its low half and then its high one.
#include "library.h"

#define WIDE(name) __attribute__((weak)) __cruller_wide_##name

HELPER ulong2 sum(ulong2 a, ulong2 b) { return (ulong2)(a.x + b.x, a.y + b.y + (a.x + b.x < a.x)); }
HELPER ulong2 negated_if(bool negate, ulong2 a) { return negate ? sum(~a, (ulong2)(1, 0)) : a; }
HELPER bool is_negative(ulong2 a) { return (long)a.y < 0; }
HELPER ulong2 magnitude(ulong2 a) { return negated_if(is_negative(a), a); }
HELPER int order(ulong2 a, ulong2 b) { return a.y != b.y ? (a.y < b.y ? -1 : 1) : (a.x > b.x) - (a.x < b.x); }
HELPER int leading_zeros(ulong2 a) { return a.y ? clz(a.y) : 64 + clz(a.x); }
HELPER ulong2 up(ulong2 a, uint by) {
  return by & 64 ? (ulong2)(0, a.x << by) : (ulong2)(a.x << by, a.y << by | a.x >> 1 >> ~by);
}
HELPER ulong2 down(ulong2 a, uint by) {
  return by & 64 ? (ulong2)(a.y >> by, 0) : (ulong2)(a.x >> by | a.y << 1 << ~by, a.y >> by);
}

// The quotient, and then the remainder.
HELPER ulong4 divided(ulong2 a, ulong2 b) {
  if ((a.y | b.y) == 0) return (ulong4)(a.x / max(b.x, 1ul), 0, a.x % max(b.x, 1ul), 0);
  ulong2 quotient = 0;
  for (int bit = min(leading_zeros(b) - leading_zeros(a), 127); bit >= 0; --bit) {
    quotient = up(quotient, 1);
    if (order(a, up(b, bit)) < 0) continue;
    a = sum(a, negated_if(true, up(b, bit)));
    quotient.x |= 1;
  }
  return (ulong4)(quotient, a);
}

ulong2 WIDE(add)(ulong2 a, ulong2 b) { return sum(a, b); }
ulong2 WIDE(sub)(ulong2 a, ulong2 b) { return sum(a, negated_if(true, b)); }
ulong2 WIDE(mul)(ulong2 a, ulong2 b) { return (ulong2)(a.x * b.x, mul_hi(a.x, b.x) + a.x * b.y + a.y * b.x); }
ulong2 WIDE(and)(ulong2 a, ulong2 b) { return a & b; }
ulong2 WIDE(or)(ulong2 a, ulong2 b) { return a | b; }
ulong2 WIDE(xor)(ulong2 a, ulong2 b) { return a ^ b; }
ulong2 WIDE(shl)(ulong2 a, ulong2 by) { return up(a, by.x); }
ulong2 WIDE(lshr)(ulong2 a, ulong2 by) { return down(a, by.x); }
ulong2 WIDE(ashr)(ulong2 a, ulong2 by) { return is_negative(a) ? ~down(~a, by.x) : down(a, by.x); }
ulong2 WIDE(udiv)(ulong2 a, ulong2 b) { return divided(a, b).lo; }
ulong2 WIDE(urem)(ulong2 a, ulong2 b) { return divided(a, b).hi; }
ulong2 WIDE(sdiv)(ulong2 a, ulong2 b) { return negated_if(is_negative(a ^ b), divided(magnitude(a), magnitude(b)).lo); }
ulong2 WIDE(srem)(ulong2 a, ulong2 b) { return negated_if(is_negative(a), divided(magnitude(a), magnitude(b)).hi); }
int WIDE(order)(ulong2 a, ulong2 b) { return order(a, b); }
int WIDE(signed_order)(ulong2 a, ulong2 b) { return order(a ^ (ulong2)(0, 1ul << 63), b ^ (ulong2)(0, 1ul << 63)); }

// The top 64 bits are converted, and the last of them remembers whether any below were set.
#define CONVERSIONS(F, bits)                                                                         \
  HELPER F unsigned_to_##F(ulong2 a) {                                                               \
    const int dropped = max(64 - leading_zeros(a), 0);                                               \
    const ulong2 top = down(a, dropped);                                                             \
    return ldexp((F)(top.x | (order(up(top, dropped), a) != 0)), dropped);                             \
  }                                                                                                  \
  F WIDE(uitofp_##bits)(ulong2 a) { return unsigned_to_##F(a); }                                     \
  F WIDE(sitofp_##bits)(ulong2 a) { return (is_negative(a) ? -1 : 1) * unsigned_to_##F(magnitude(a)); } \
  ulong2 WIDE(truncate_##bits)(F x) {                                                                \
    const F high = trunc(fabs(x) * 0x1p-64f);                                                        \
    return negated_if(x < 0, (ulong2)((ulong)(fabs(x) - high * 0x1p64f), (ulong)high));              \
  }
CONVERSIONS(float, 32)
CONVERSIONS(double, 64)

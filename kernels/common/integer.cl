// OpenCL C 3.0, 6.15.3: integer functions.
#include "library.h"

#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max

// These keep their vectors whole, so that a back end may use instructions for packed elements.
#define WHOLE(N, T, U)                                                                            \
  T##N BUILT_IN min(T##N a, T##N b) { return MIN(a, b); }                                         \
  T##N BUILT_IN max(T##N a, T##N b) { return MAX(a, b); }                                         \
  T##N BUILT_IN clamp(T##N x, T##N low, T##N high) { return MIN(MAX(x, low), high); }             \
  U##N BUILT_IN abs_diff(T##N a, T##N b) {                                                        \
    return as_##U##N((T##N)MAX(a, b)) - as_##U##N((T##N)MIN(a, b));                               \
  }                                                                                               \
  T##N BUILT_IN hadd(T##N a, T##N b) { return (a & b) + ((a ^ b) >> (T##N)1); }                   \
  T##N BUILT_IN rhadd(T##N a, T##N b) { return (a | b) - ((a ^ b) >> (T##N)1); }                  \
  T##N BUILT_IN mad_hi(T##N a, T##N b, T##N c) { return as_##T##N((U##N)(as_##U##N(mul_hi(a, b)) + as_##U##N(c))); }

#define VECTOR_ONLY(N, T, U)                                                                      \
  T##N BUILT_IN min(T##N a, T b) { return MIN(a, (T##N)b); }                                      \
  T##N BUILT_IN max(T##N a, T b) { return MAX(a, (T##N)b); }                                      \
  T##N BUILT_IN clamp(T##N x, T low, T high) { return MIN(MAX(x, (T##N)low), (T##N)high); }       \
  T##N BUILT_IN add_sat(T##N a, T##N b) { return __builtin_elementwise_add_sat(a, b); }           \
  T##N BUILT_IN sub_sat(T##N a, T##N b) { return __builtin_elementwise_sub_sat(a, b); }

// Scalars narrower than int are promoted first, so their sums need the clamp.
#define INTEGER(T, S, U, ...)                                                                     \
  ALL_WIDTHS(WHOLE, T, U)                                                                         \
  VECTOR_WIDTHS(VECTOR_ONLY, T, U)                                                                \
  T BUILT_IN add_sat(T a, T b) { return MIN(MAX(__builtin_elementwise_add_sat(a, b), LOWEST(T)), HIGHEST(T)); } \
  T BUILT_IN sub_sat(T a, T b) { return MIN(MAX(__builtin_elementwise_sub_sat(a, b), LOWEST(T)), HIGHEST(T)); } \
  U BUILT_IN abs(T x) { return x < (T)0 ? -(U)x : (U)x; }                                         \
  T BUILT_IN clz(T x) { return __builtin_clzg((U)x, BITS(T)); }                                   \
  T BUILT_IN ctz(T x) { return __builtin_ctzg((U)x, BITS(T)); }                                   \
  T BUILT_IN popcount(T x) { return __builtin_popcountg((U)x); }                                  \
  T BUILT_IN rotate(T x, T by) { return (U)x << (by & (BITS(T) - 1)) | (U)x >> (-(U)by & (BITS(T) - 1)); } \
  VECTORISE1(U, abs, T) VECTORISE1(T, clz, T) VECTORISE1(T, ctz, T) VECTORISE1(T, popcount, T)    \
  VECTORISE2(T, rotate, T, T) VECTORISE2(T, mul_hi, T, T) VECTORISE3(T, mad_sat, T, T, T)
INTEGER_TYPES(INTEGER)

// W is twice as wide as T.
#define WIDENING(T, U, W)                                                                         \
  T BUILT_IN mul_hi(T a, T b) { return (W)a * (W)b >> BITS(T); }                                  \
  T BUILT_IN mad_sat(T a, T b, T c) { return clamp((W)((W)a * (W)b + c), (W)LOWEST(T), (W)HIGHEST(T)); } \
  W BUILT_IN upsample(T high, U low) { return (ulong)high << BITS(T) | low; }                     \
  VECTORISE2(W, upsample, T, U)
WIDENING(char, uchar, short)
WIDENING(uchar, uchar, ushort)
WIDENING(short, ushort, int)
WIDENING(ushort, ushort, uint)
WIDENING(int, uint, long)
WIDENING(uint, uint, ulong)

ulong BUILT_IN mul_hi(ulong a, ulong b) {
  const ulong a0 = (uint)a, a1 = a >> 32, b0 = (uint)b, b1 = b >> 32;
  const ulong middle = a1 * b0 + (a0 * b0 >> 32);
  return a1 * b1 + (middle >> 32) + ((a0 * b1 + (uint)middle) >> 32);
}
long BUILT_IN mul_hi(long a, long b) { return mul_hi((ulong)a, (ulong)b) - (a >> 63 & b) - (b >> 63 & a); }
ulong BUILT_IN mad_sat(ulong a, ulong b, ulong c) { return mul_hi(a, b) ? ULONG_MAX : add_sat(a * b, c); }
long BUILT_IN mad_sat(long a, long b, long c) {
  const ulong low = (ulong)a * b + c;
  const long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
  return high == (long)low >> 63 ? low : high < 0 ? LONG_MIN : LONG_MAX;
}

#define FAST_MULTIPLY(N, T)                                 \
  T##N BUILT_IN mul24(T##N a, T##N b) { return as_##T##N(as_uint##N(a) * as_uint##N(b)); } \
  T##N BUILT_IN mad24(T##N a, T##N b, T##N c) { return as_##T##N(as_uint##N(mul24(a, b)) + as_uint##N(c)); }
ALL_WIDTHS(FAST_MULTIPLY, int)
ALL_WIDTHS(FAST_MULTIPLY, uint)

// OpenCL C 3.0, 6.15.2: the maths functions that are an instruction, or a few, and need no approximation.
#include "library.h"

__attribute__((weak)) float __cruller_fma_f32(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
__attribute__((weak)) double __cruller_fma_f64(double a, double b, double c) { return __builtin_fma(a, b, c); }
float BUILT_IN fma(float a, float b, float c) { return __cruller_fma_f32(a, b, c); }
double BUILT_IN fma(double a, double b, double c) { return __cruller_fma_f64(a, b, c); }
float BUILT_IN nan(uint code) { return as_float(code | 0x7fc00000); }
double BUILT_IN nan(ulong code) { return as_double(code | 0x7ff8000000000000); }

#define WHOLE(N, T)                                                                           \
  T##N BUILT_IN fabs(T##N x) { return __builtin_elementwise_abs(x); }                         \
  T##N BUILT_IN sqrt(T##N x) { return __builtin_elementwise_sqrt(x); }                       \
  T##N BUILT_IN floor(T##N x) { return __builtin_elementwise_floor(x); }                      \
  T##N BUILT_IN ceil(T##N x) { return __builtin_elementwise_ceil(x); }                        \
  T##N BUILT_IN trunc(T##N x) { return __builtin_elementwise_trunc(x); }                      \
  T##N BUILT_IN rint(T##N x) { return __builtin_elementwise_roundeven(x); }                   \
  T##N BUILT_IN copysign(T##N a, T##N b) { return __builtin_elementwise_copysign(a, b); }     \
  T##N BUILT_IN fmin(T##N a, T##N b) { return __builtin_elementwise_min(a, b); }              \
  T##N BUILT_IN fmax(T##N a, T##N b) { return __builtin_elementwise_max(a, b); }              \
  T##N BUILT_IN mad(T##N a, T##N b, T##N c) { return a * b + c; }                             \
  T##N BUILT_IN fdim(T##N a, T##N b) { return a <= b ? (T##N)0 : a - b; }                     \
  T##N BUILT_IN maxmag(T##N a, T##N b) { return fabs(a) > fabs(b) ? a : fabs(b) > fabs(a) ? b : fmax(a, b); } \
  T##N BUILT_IN minmag(T##N a, T##N b) { return fabs(a) < fabs(b) ? a : fabs(b) < fabs(a) ? b : fmin(a, b); }
#define WITH_SCALAR(N, T)                                        \
  T##N BUILT_IN fmin(T##N a, T b) { return fmin(a, (T##N)b); }   \
  T##N BUILT_IN fmax(T##N a, T b) { return fmax(a, (T##N)b); }   \
  T##N BUILT_IN ldexp(T##N x, int n) { return ldexp(x, (int##N)n); }

// Pointers are to private memory here; math_pointers.cl has the other overloads.
#define EXACT(T, I, U, below_one, fraction_bits, bias)                                        \
  ALL_WIDTHS(WHOLE, T)                                                                        \
  VECTOR_WIDTHS(WITH_SCALAR, T)                                                               \
  T BUILT_IN rsqrt(T x) { return 1 / sqrt(x); }                                               \
  T BUILT_IN round(T x) { return trunc(x + copysign(below_one / 2, x)); }                     \
  /* An integer in the order of the numbers, which tells denormals apart on any device. */    \
  HELPER I rank_of(T x) {                                                                     \
    const I negative = as_##I(x) >> (8 * sizeof(T) - 1);                                      \
    return (as_##I(x) ^ (I)((U)negative >> 1)) - negative;                                    \
  }                                                                                           \
  T BUILT_IN nextafter(T x, T to) {                                                           \
    const I from = rank_of(x), goal = rank_of(to), step = (from < goal) == (from > 0) ? 1 : -1;\
    const T next = from == 0 ? copysign(as_##T((I)1), to) : as_##T(as_##U(x) + step);         \
    return isunordered(x, to) ? x + to : from == goal ? to : next;                            \
  }                                                                                           \
  T BUILT_IN fract(T x, private T* whole) {                                                   \
    *whole = floor(x);                                                                        \
    return x == 0 ? x : isinf(x) ? copysign((T)0, x) : min(x - *whole, below_one);            \
  }                                                                                           \
  T BUILT_IN modf(T x, private T* whole) {                                                    \
    *whole = trunc(x);                                                                        \
    return copysign(isinf(x) ? 0 : x - *whole, x);                                            \
  }                                                                                           \
  T BUILT_IN frexp(T x, private int* exponent) {                                              \
    const int shift = isnormal(x) ? 0 : 60;                                                   \
    const T scaled = shift ? x * (T)0x1p60f : x;                                              \
    const U bits = as_##U(scaled), field = (U)(2 * bias + 1) << fraction_bits;                \
    const bool is_special = x == 0 || !isfinite(x);                                           \
    *exponent = is_special ? 0 : (int)((bits & field) >> fraction_bits) - (bias - 1) - shift; \
    return is_special ? scaled : as_##T((bits & ~field) | (U)(bias - 1) << fraction_bits);    \
  }                                                                                           \
  int BUILT_IN ilogb(T x) {                                                                   \
    int exponent;                                                                             \
    frexp(x, &exponent);                                                                      \
    return x == 0 ? FP_ILOGB0 : isnan(x) ? FP_ILOGBNAN : isinf(x) ? INT_MAX : exponent - 1;   \
  }                                                                                           \
  T BUILT_IN logb(T x) { return x == 0 ? -INFINITY : isfinite(x) ? ilogb(x) : x * x; }        \
  /* The first product is exact, so a denormal result is rounded once. */                     \
  T BUILT_IN ldexp(T x, int n) {                                                              \
    int exponent;                                                                             \
    const T fraction = frexp(x, &exponent);                                                   \
    n = clamp(add_sat(n, exponent), -bias - 64, bias + 2);                                    \
    return fraction * as_##T((I)(n / 2 + bias) << fraction_bits) * as_##T((I)(n - n / 2 + bias) << fraction_bits); \
  }                                                                                           \
  VECTORISE1(T, rsqrt, T) VECTORISE1(T, round, T) VECTORISE1(T, logb, T)  \
  VECTORISE1(int, ilogb, T) VECTORISE1(T, nan, U) VECTORISE2(T, nextafter, T, T)              \
  VECTORISE2(T, ldexp, T, int) VECTORISE3(T, fma, T, T, T)
EXACT(float, int, uint, 0x1.fffffep-1f, 23, 127)
EXACT(double, long, ulong, 0x1.fffffffffffffp-1, 52, 1023)

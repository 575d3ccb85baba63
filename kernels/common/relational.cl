// OpenCL C 3.0, 6.15.6: relational functions. The operators already give 1 for a true scalar and -1 for an element.
#include "library.h"

#define TESTS(R, T, I, smallest_normal)                                                 \
  R BUILT_IN isequal(T a, T b) { return a == b; }                                       \
  R BUILT_IN isnotequal(T a, T b) { return a != b; }                                    \
  R BUILT_IN isgreater(T a, T b) { return a > b; }                                      \
  R BUILT_IN isgreaterequal(T a, T b) { return a >= b; }                                \
  R BUILT_IN isless(T a, T b) { return a < b; }                                         \
  R BUILT_IN islessequal(T a, T b) { return a <= b; }                                   \
  R BUILT_IN islessgreater(T a, T b) { return (a < b) | (a > b); }                      \
  R BUILT_IN isordered(T a, T b) { return (a == a) & (b == b); }                        \
  R BUILT_IN isunordered(T a, T b) { return (a != a) | (b != b); }                      \
  R BUILT_IN isnan(T x) { return x != x; }                                              \
  R BUILT_IN isinf(T x) { return __builtin_elementwise_abs(x) == (T)INFINITY; }         \
  R BUILT_IN isfinite(T x) { return __builtin_elementwise_abs(x) < (T)INFINITY; }       \
  R BUILT_IN isnormal(T x) { return isfinite(x) & (__builtin_elementwise_abs(x) >= (T)smallest_normal); } \
  R BUILT_IN signbit(T x) { return as_##I(x) < (I)0; }
#define VECTOR_TESTS(N, T, I, smallest_normal) TESTS(I##N, T##N, I##N, smallest_normal)
TESTS(int, float, int, FLT_MIN)
TESTS(int, double, long, DBL_MIN)
TESTS(int, half, short, HALF_MIN)
VECTOR_WIDTHS(VECTOR_TESTS, half, short, HALF_MIN)
VECTOR_WIDTHS(VECTOR_TESTS, float, int, FLT_MIN)
VECTOR_WIDTHS(VECTOR_TESTS, double, long, DBL_MIN)

#define ANY_AND_ALL(N, T)                                                                    \
  int BUILT_IN any(T##N x) { T bits = 0; EACH_ELEMENT(N) bits |= x[i]; return bits < 0; }    \
  int BUILT_IN all(T##N x) { T bits = -1; EACH_ELEMENT(N) bits &= x[i]; return bits < 0; }
#define SIGNS(T)                          \
  int BUILT_IN any(T x) { return x < 0; } \
  int BUILT_IN all(T x) { return x < 0; } \
  VECTOR_WIDTHS(ANY_AND_ALL, T)
SIGNS(char)
SIGNS(short)
SIGNS(int)
SIGNS(long)

// `?:` tests a scalar for zero and an element for its top bit, as `select` does.
#define SELECTS(N, T, S, U)                                                             \
  T##N BUILT_IN select(T##N a, T##N b, S##N c) { return c ? b : a; }                    \
  T##N BUILT_IN select(T##N a, T##N b, U##N c) { return as_##S##N(c) ? b : a; }         \
  T##N BUILT_IN bitselect(T##N a, T##N b, T##N c) {                                     \
    return as_##T##N((U##N)((as_##U##N(a) & ~as_##U##N(c)) | (as_##U##N(b) & as_##U##N(c)))); \
  }
#define SELECTS_OF(T, S, U, ...) ALL_WIDTHS(SELECTS, T, S, U)
ALL_TYPES(SELECTS_OF)
SELECTS_OF(half, short, ushort)

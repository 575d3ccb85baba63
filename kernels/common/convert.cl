// OpenCL C 3.0, 6.4.3: explicit conversions.
#include "common/rounding.h"

// The first power of two above an integer type's range.
#define LIMIT(F, T) ((F)(HIGHEST(T) / 2 + 1) * 2)

#define SATURATE(N, D, S, x)                                                                        \
  if ((long)LOWEST(S) < (long)LOWEST(D)) x = __builtin_elementwise_max(x, (S##N)(S)LOWEST(D));      \
  if ((ulong)HIGHEST(S) > (ulong)HIGHEST(D)) x = __builtin_elementwise_min(x, (S##N)(S)HIGHEST(D));
#define INTEGER_VECTORS(N, mode, D, S)                                                              \
  D##N BUILT_IN convert_##D##N##mode(S##N x) { return __builtin_convertvector(x, D##N); }           \
  D##N BUILT_IN convert_##D##N##_sat##mode(S##N x) { SATURATE(N, D, S, x) return __builtin_convertvector(x, D##N); }
#define INTEGER_TO_INTEGER(mode, D, S)                                                              \
  D BUILT_IN convert_##D##mode(S x) { return x; }                                                   \
  D BUILT_IN convert_##D##_sat##mode(S x) { SATURATE(, D, S, x) return x; }                         \
  VECTOR_WIDTHS(INTEGER_VECTORS, mode, D, S)

// The conversions that pixels take keep their vectors whole.
#define FLOAT_VECTORS(N, mode, D, F)                                                                \
  D##N BUILT_IN convert_##D##N##mode(F##N x) {                                                      \
    if (BITS(D) >= 32) return __builtin_convertvector(ROUND##mode(x), D##N);                        \
    return __builtin_convertvector(__builtin_convertvector(ROUND##mode(x), int##N), D##N);          \
  }                                                                                                 \
  D##N BUILT_IN convert_##D##N##_sat##mode(F##N x) {                                                \
    if (BITS(D) >= 32) { RETURN_EACH(D, N, convert_##D##_sat##mode(x[i])) }                         \
    if (IS_SIGNED(D)) x = x == x ? x : (F##N)0;                                                     \
    x = x > (F)LOWEST(D) ? x : (F##N)(F)LOWEST(D);                                                  \
    x = x < (F)HIGHEST(D) ? x : (F##N)(F)HIGHEST(D);                                                \
    return __builtin_convertvector(__builtin_convertvector(ROUND##mode(x), int##N), D##N);          \
  }
#define FLOAT_TO_INTEGER(mode, D, F)                                                                \
  D BUILT_IN convert_##D##mode(F x) { return BITS(D) < 32 ? (D)(int)ROUND##mode(x) : (D)ROUND##mode(x); } \
  D BUILT_IN convert_##D##_sat##mode(F x) {                                                         \
    if (IS_SIGNED(D)) x = x == x ? x : 0;                                                           \
    x = x > (F)LOWEST(D) ? x : (F)LOWEST(D);                                                        \
    if (BITS(D) < 32) return (int)ROUND##mode(x < (F)HIGHEST(D) ? x : (F)HIGHEST(D));               \
    x = ROUND##mode(x);                                                                             \
    return x >= LIMIT(F, D) ? HIGHEST(D) : (D)x;                                                    \
  }                                                                                                 \
  VECTOR_WIDTHS(FLOAT_VECTORS, mode, D, F)

#define TO_FLOAT_VECTORS(N, mode, F, S)                                                             \
  F##N BUILT_IN convert_##F##N##mode(S##N x) {                                                      \
    if (sizeof(S) < sizeof(F) || !(STEP##mode(false, true, true) | STEP##mode(true, true, true))) return __builtin_convertvector(x, F##N); \
    RETURN_EACH(F, N, convert_##F##mode(x[i]))                                                      \
  }
#define INTEGER_TO_FLOAT(mode, F, I, S)                                                             \
  F BUILT_IN convert_##F##mode(S x) {                                                               \
    const F nearest = x;                                                                            \
    if (sizeof(S) < sizeof(F)) return nearest;                                                      \
    const bool above = nearest >= LIMIT(F, S) || (S)nearest > x, below = !above && (S)nearest < x;  \
    return as_##F(as_##I(nearest) + STEP##mode(nearest < 0, above, below));                         \
  }                                                                                                 \
  VECTOR_WIDTHS(TO_FLOAT_VECTORS, mode, F, S)

#define FLOAT_TO_FLOAT(mode, F, I, S)                                                               \
  F BUILT_IN convert_##F##mode(S x) {                                                               \
    const F nearest = x;                                                                            \
    if (sizeof(S) <= sizeof(F)) return nearest;                                                     \
    return as_##F(as_##I(nearest) + STEP##mode(x < 0, (nearest > x), (nearest < x)));               \
  }                                                                                                 \
  VECTOR_WIDTHS(BY_ELEMENT, F, mode, S)

#define FROM_INTEGERS(M, ...)                                                                       \
  MODES(M, __VA_ARGS__, char) MODES(M, __VA_ARGS__, uchar) MODES(M, __VA_ARGS__, short) MODES(M, __VA_ARGS__, ushort) \
  MODES(M, __VA_ARGS__, int) MODES(M, __VA_ARGS__, uint) MODES(M, __VA_ARGS__, long) MODES(M, __VA_ARGS__, ulong)
#define FROM_FLOATS(M, ...) MODES(M, __VA_ARGS__, float) MODES(M, __VA_ARGS__, double)
#define TO_INTEGER(D, ...) FROM_INTEGERS(INTEGER_TO_INTEGER, D) FROM_FLOATS(FLOAT_TO_INTEGER, D)
#define TO_FLOAT(F, I, ...) FROM_INTEGERS(INTEGER_TO_FLOAT, F, I) FROM_FLOATS(FLOAT_TO_FLOAT, F, I)
INTEGER_TYPES(TO_INTEGER)
FLOAT_TYPES(TO_FLOAT)

// The maths functions with a second result: every overload, by way of the scalar one that points to private memory.
#include "library.h"

#define PARAMETERS1(T) T a
#define PARAMETERS2(T) T a, T b
#define ARGUMENTS1(element) a element
#define ARGUMENTS2(element) a element, b element

#define IN_SPACE(space, arity, f, T, O)                       \
  T BUILT_IN f(PARAMETERS##arity(T), space O* out) {          \
    O second;                                                 \
    const T first = f(ARGUMENTS##arity(), &second);           \
    *out = second;                                            \
    return first;                                             \
  }
#define OTHER_SPACES(N, arity, f, T, O) \
  IN_SPACE(global, arity, f, T##N, O##N) IN_SPACE(local, arity, f, T##N, O##N) IN_SPACE(generic, arity, f, T##N, O##N)
#define PRIVATE_VECTOR(N, arity, f, T, O)                     \
  T##N BUILT_IN f(PARAMETERS##arity(T##N), private O##N* out) { \
    T##N firsts;                                              \
    O##N seconds;                                             \
    EACH_ELEMENT(N) {                                         \
      O second;                                               \
      firsts[i] = f(ARGUMENTS##arity([i]), &second);          \
      seconds[i] = second;                                    \
    }                                                         \
    *out = seconds;                                           \
    return firsts;                                            \
  }
// With generic pointers, Clang's table lacks the private overload, and a call meant for it would come back here.
#define PRIVATE_SCALAR(arity, f, T, O) T PRIMITIVE f(PARAMETERS##arity(T), private O* out);
#define TWO_RESULTS(...) PRIVATE_SCALAR(__VA_ARGS__) VECTOR_WIDTHS(PRIVATE_VECTOR, __VA_ARGS__) ALL_WIDTHS(OTHER_SPACES, __VA_ARGS__)
#define POINTER_FUNCTIONS(T, ...)                                                            \
  TWO_RESULTS(1, fract, T, T) TWO_RESULTS(1, modf, T, T) TWO_RESULTS(1, sincos, T, T)        \
  TWO_RESULTS(1, frexp, T, int) TWO_RESULTS(1, lgamma_r, T, int) TWO_RESULTS(2, remquo, T, int)
FLOAT_TYPES(POINTER_FUNCTIONS)
POINTER_FUNCTIONS(half)

// OpenCL C 3.0, 6.15.7 and 6.15.13: loading, storing and shuffling vectors.
#include "library.h"

#define LOAD(space, N, T)                                                    \
  T##N BUILT_IN vload##N(size_t offset, const space T* p) {                  \
    if (N != 3) return *(const space loose_##T##N*)(p + offset * N);         \
    RETURN_EACH(T, N, p[offset * N + i])                                     \
  }
#define STORE(space, N, T)                                                   \
  void BUILT_IN vstore##N(T##N data, size_t offset, space T* p) {            \
    if (N != 3) *(space loose_##T##N*)(p + offset * N) = data;               \
    else EACH_ELEMENT(N) p[offset * N + i] = data[i];                        \
  }
#define MEMORY(N, T)                                                         \
  typedef T##N loose_##T##N __attribute__((aligned(sizeof(T))));             \
  LOAD(constant, N, T) WRITABLE_SPACES(LOAD, N, T) WRITABLE_SPACES(STORE, N, T)

#define SHUFFLE(N, M, T, U)                                                                       \
  T##N BUILT_IN shuffle(T##M x, U##N mask) { RETURN_EACH(T, N, x[mask[i] % M]) }                  \
  T##N BUILT_IN shuffle2(T##M x, T##M y, U##N mask) {                                             \
    RETURN_EACH(T, N, (mask[i] & M) ? y[mask[i] % M] : x[mask[i] % M])                            \
  }
#define SHUFFLES(M, T, U) SHUFFLE(2, M, T, U) SHUFFLE(4, M, T, U) SHUFFLE(8, M, T, U) SHUFFLE(16, M, T, U)

#define VECTORS(T, S, U, ...) \
  VECTOR_WIDTHS(MEMORY, T) SHUFFLES(2, T, U) SHUFFLES(4, T, U) SHUFFLES(8, T, U) SHUFFLES(16, T, U)
ALL_TYPES(VECTORS)
VECTORS(half, short, ushort)

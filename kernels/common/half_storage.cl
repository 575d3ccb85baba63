// OpenCL C 3.0, 6.15.7: halves as a storage format, which every device has.
#include "common/half.h"

__attribute__((weak)) float __cruller_widen_half(ushort bits) { return widen_in_software(bits); }
__attribute__((weak)) ushort __cruller_narrow_float(float x) { return narrow_in_software(x); }
__attribute__((weak)) ushort __cruller_narrow_double(double x) { return narrow(without_loss(x)); }

#define ALIGNED(N) (N == 3 ? 4 : N)

#define VECTOR_LOAD(N, space, name, stride)                                \
  float##N BUILT_IN name(size_t offset, const space half* p) {             \
    const ushort##N bits = vload##N(0, (const space ushort*)p + offset * stride); \
    RETURN_EACH(float, N, __cruller_widen_half(bits[i]))                   \
  }
#define VECTOR_LOADS(N, space) VECTOR_LOAD(N, space, vload_half##N, N) VECTOR_LOAD(N, space, vloada_half##N, ALIGNED(N))
#define LOADS(space, ...)                                                  \
  float BUILT_IN vload_half(size_t offset, const space half* p) { return __cruller_widen_half(((const space ushort*)p)[offset]); } \
  VECTOR_WIDTHS(VECTOR_LOADS, space)
WRITABLE_SPACES(LOADS, )
LOADS(constant)

#define VECTOR_STORES(N, mode, space, T)                                   \
  void BUILT_IN vstore_half##N##mode(T##N data, size_t offset, space half* p) { \
    vstore##N(__cruller_narrow_each##mode(data), offset, (space ushort*)p);          \
  }                                                                        \
  void BUILT_IN vstorea_half##N##mode(T##N data, size_t offset, space half* p) { \
    vstore_half##N##mode(data, 0, p + offset * ALIGNED(N));                \
  }
#define STORES_IN(space, mode, T)                                          \
  void BUILT_IN vstore_half##mode(T data, size_t offset, space half* p) {  \
    ((space ushort*)p)[offset] = narrow##mode(without_loss(data));         \
  }                                                                        \
  VECTOR_WIDTHS(VECTOR_STORES, mode, space, T)
// Kept out of line here, so that the library holds each once and not once for each address space.
#define NARROW_EACH(N, mode, T) \
  ushort##N BUILT_IN __cruller_narrow_each##mode(T##N x) { RETURN_EACH(ushort, N, narrow##mode(without_loss(x[i]))) }
#define STORES(mode, T) VECTOR_WIDTHS(NARROW_EACH, mode, T) WRITABLE_SPACES(STORES_IN, mode, T)
MODES(STORES, float)
MODES(STORES, double)

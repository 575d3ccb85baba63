// cl_khr_extended_bit_ops.
#include "library.h"

#define FIELDS(N, T, S, U)                                                                                   \
  T##N BUILT_IN bitfield_insert(T##N base, T##N insert, uint offset, uint count) {                           \
    RETURN_EACH(T, N, bitfield_insert(base[i], insert[i], offset, count))                                    \
  }                                                                                                          \
  S##N BUILT_IN bitfield_extract_signed(T##N base, uint offset, uint count) {                                \
    RETURN_EACH(S, N, bitfield_extract_signed(base[i], offset, count))                                       \
  }                                                                                                          \
  U##N BUILT_IN bitfield_extract_unsigned(T##N base, uint offset, uint count) {                              \
    RETURN_EACH(U, N, bitfield_extract_unsigned(base[i], offset, count))                                     \
  }

// A field may be the whole word or empty, and OpenCL C takes a shift's count modulo the width.
#define LOW_BITS(U, count) (U)(count == 0 ? 0 : HIGHEST(U) >> (BITS(U) - count))
#define BIT_OPERATIONS(T, S, U)                                                                              \
  T BUILT_IN bitfield_insert(T base, T insert, uint offset, uint count) {                                    \
    const U field = LOW_BITS(U, count) << offset;                                                            \
    return (base & ~field) | ((U)insert << offset & field);                                                  \
  }                                                                                                          \
  U BUILT_IN bitfield_extract_unsigned(T base, uint offset, uint count) { return (U)base >> offset & LOW_BITS(U, count); } \
  S BUILT_IN bitfield_extract_signed(T base, uint offset, uint count) {                                      \
    return count == 0 ? 0 : (S)((U)base << (BITS(T) - offset - count)) >> (BITS(T) - count);                 \
  }                                                                                                          \
  T BUILT_IN bit_reverse(T x) { return __builtin_elementwise_bitreverse((U##2)(U)x).x; }                     \
  VECTORISE1(T, bit_reverse, T) VECTOR_WIDTHS(FIELDS, T, S, U)
INTEGER_TYPES(BIT_OPERATIONS)

// cl_khr_integer_dot_product.
#include "library.h"

#define DOTS(R, A, B, signs)                                                                                 \
  R BUILT_IN dot(A##4 a, B##4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }                   \
  R BUILT_IN dot_acc_sat(A##4 a, B##4 b, R sum) { return add_sat(dot(a, b), sum); }                          \
  R BUILT_IN dot_4x8packed_##signs##_##R(uint a, uint b) { return dot(as_##A##4(a), as_##B##4(b)); }         \
  R BUILT_IN dot_acc_sat_4x8packed_##signs##_##R(uint a, uint b, R sum) { return dot_acc_sat(as_##A##4(a), as_##B##4(b), sum); }
DOTS(uint, uchar, uchar, uu)
DOTS(int, char, char, ss)
DOTS(int, uchar, char, us)
DOTS(int, char, uchar, su)

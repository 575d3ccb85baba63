// OpenCL C 3.0, 6.15.5: geometric functions.
#include "library.h"

// `length` and `normalize` must not overflow or lose precision on the way, so they rescale by `big` when the sum of
// squares leaves the normal range. `small` shrinks no more than it must, so that small elements keep their digits.
#define SCALED(N, T, smallest, big, small)                                                    \
  T BUILT_IN length(T##N p) {                                                                 \
    const T square = dot(p, p);                                                               \
    if (!RARELY(square < smallest || square == INFINITY)) return sqrt(square);                \
    const T scale = square < 1 ? big : 1 / big;                                               \
    return sqrt(dot(p * scale, p * scale)) * (square < 1 ? 1 / big : big);                    \
  }                                                                                           \
  T BUILT_IN distance(T##N a, T##N b) { return length(a - b); }                               \
  T##N BUILT_IN normalize(T##N p) {                                                           \
    T square = dot(p, p);                                                                     \
    if (RARELY(square < smallest || square == INFINITY)) {                                    \
      p *= square < 1 ? big : small;                                                          \
      if (dot(p, p) == INFINITY) p = copysign(isinf(p) ? (T##N)1 : (T##N)0, p);               \
      square = dot(p, p) == 0 ? 1 : dot(p, p);                                                \
    }                                                                                         \
    return p * rsqrt(square);                                                                 \
  }

#define GEOMETRIC(T, smallest, big, small)                                                    \
  T BUILT_IN dot(T a, T b) { return a * b; }                                                  \
  T BUILT_IN dot(T##2 a, T##2 b) { return a.x * b.x + a.y * b.y; }                            \
  T BUILT_IN dot(T##3 a, T##3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }                \
  T BUILT_IN dot(T##4 a, T##4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }    \
  T##3 BUILT_IN cross(T##3 a, T##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }               \
  T##4 BUILT_IN cross(T##4 a, T##4 b) { return (T##4)(cross(a.xyz, b.xyz), 0); }              \
  T BUILT_IN length(T p) { return fabs(p); }                                                  \
  T BUILT_IN distance(T a, T b) { return fabs(a - b); }                                       \
  T BUILT_IN normalize(T p) { return p != p ? p : sign(p); }                                  \
  SCALED(2, T, smallest, big, small) SCALED(3, T, smallest, big, small) SCALED(4, T, smallest, big, small)
GEOMETRIC(float, 0x1p-100f, 0x1p+90f, 0x1p-65f)
GEOMETRIC(double, 0x1p-900, 0x1p+600, 0x1p-513)

#define FAST_GEOMETRIC(T)                                                 \
  float BUILT_IN fast_length(T p) { return half_sqrt(dot(p, p)); }        \
  float BUILT_IN fast_distance(T a, T b) { return fast_length(a - b); }   \
  T BUILT_IN fast_normalize(T p) { return dot(p, p) == 0 ? p : p * half_rsqrt(dot(p, p)); }
FAST_GEOMETRIC(float)
FAST_GEOMETRIC(float2)
FAST_GEOMETRIC(float3)
FAST_GEOMETRIC(float4)

// OpenCL C 3.0, 6.15.4: common functions.
#include "library.h"

#define COMMON(N, T)                                                                         \
  T##N BUILT_IN max(T##N a, T##N b) { return a < b ? b : a; }                                \
  T##N BUILT_IN min(T##N a, T##N b) { return b < a ? b : a; }                                \
  T##N BUILT_IN clamp(T##N x, T##N low, T##N high) { return fmin(fmax(x, low), high); }      \
  T##N BUILT_IN degrees(T##N x) { return x * (T)(180 / M_PI); }                              \
  T##N BUILT_IN radians(T##N x) { return x * (T)(M_PI / 180); }                              \
  T##N BUILT_IN mix(T##N a, T##N b, T##N t) { return a + (b - a) * t; }                      \
  T##N BUILT_IN step(T##N edge, T##N x) { return x < edge ? (T##N)0 : (T##N)1; }             \
  T##N BUILT_IN sign(T##N x) { return x > 0 ? (T##N)1 : x < 0 ? (T##N)-1 : x == 0 ? x : (T##N)0; } \
  T##N BUILT_IN smoothstep(T##N low, T##N high, T##N x) {                                    \
    const T##N t = clamp((x - low) / (high - low), (T##N)0, (T##N)1);                        \
    return t * t * (3 - 2 * t);                                                              \
  }
#define WITH_SCALARS(N, T)                                                                   \
  T##N BUILT_IN max(T##N a, T b) { return max(a, (T##N)b); }                                 \
  T##N BUILT_IN min(T##N a, T b) { return min(a, (T##N)b); }                                 \
  T##N BUILT_IN clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }     \
  T##N BUILT_IN mix(T##N a, T##N b, T t) { return mix(a, b, (T##N)t); }                      \
  T##N BUILT_IN step(T edge, T##N x) { return step((T##N)edge, x); }                         \
  T##N BUILT_IN smoothstep(T low, T high, T##N x) { return smoothstep((T##N)low, (T##N)high, x); }
#define COMMON_OF(T, ...) ALL_WIDTHS(COMMON, T) VECTOR_WIDTHS(WITH_SCALARS, T)
FLOAT_TYPES(COMMON_OF)

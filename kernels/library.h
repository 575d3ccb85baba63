// What every file of the built-in library shares. The library is in layers, one to a folder: a back end lists the
// layers that it wants, and each overload comes from the first that defines it.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// `weak` stops Clang from inlining one built-in into another, so that another layer can still replace it.
#define BUILT_IN __attribute__((overloadable, weak))
#define HELPER static inline __attribute__((overloadable, always_inline))
// A path that few calls take. It stays a call, which a vectorised kernel makes lane by lane.
#define SLOW_PATH static __attribute__((overloadable, noinline, cold))
// Defined by a back end or by another layer.
#define PRIMITIVE __attribute__((overloadable))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

#define VECTOR_WIDTHS(M, ...) M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
#define ALL_WIDTHS(M, ...) M(, __VA_ARGS__) VECTOR_WIDTHS(M, __VA_ARGS__)

// M(type, its signed integer of the same size, its unsigned one, ...)
#define INTEGER_TYPES(M, ...)                                                                                \
  M(char, char, uchar, ##__VA_ARGS__)                                                                        \
  M(uchar, char, uchar, ##__VA_ARGS__)                                                                       \
  M(short, short, ushort, ##__VA_ARGS__)                                                                     \
  M(ushort, short, ushort, ##__VA_ARGS__) M(int, int, uint, ##__VA_ARGS__) M(uint, int, uint, ##__VA_ARGS__) \
      M(long, long, ulong, ##__VA_ARGS__) M(ulong, long, ulong, ##__VA_ARGS__)
#define FLOAT_TYPES(M, ...) M(float, int, uint, ##__VA_ARGS__) M(double, long, ulong, ##__VA_ARGS__)
#define ALL_TYPES(M, ...) INTEGER_TYPES(M, ##__VA_ARGS__) FLOAT_TYPES(M, ##__VA_ARGS__)

#define WRITABLE_SPACES(M, ...) \
  M(private, __VA_ARGS__) M(global, __VA_ARGS__) M(local, __VA_ARGS__) M(generic, __VA_ARGS__)

#define BITS(T) ((int)sizeof(T) * 8)
#define IS_SIGNED(T) ((T) - 1 < 0)
#define HIGHEST(T) ((T)(~0ul >> (64 - BITS(T) + IS_SIGNED(T))))
#define LOWEST(T) ((T)~HIGHEST(T))

#define EACH_ELEMENT(N) _Pragma("unroll") for (int i = 0; i < N; ++i)
#define RETURN_EACH(R, N, element) \
  R##N r;                          \
  EACH_ELEMENT(N) r[i] = element;  \
  return r;

// The overloads for vectors of N, by way of the scalar one.
#define MAP1(N, R, f, A) \
  R##N BUILT_IN f(A##N a) { RETURN_EACH(R, N, f(a[i])) }
#define MAP2(N, R, f, A, B) \
  R##N BUILT_IN f(A##N a, B##N b) { RETURN_EACH(R, N, f(a[i], b[i])) }
#define MAP3(N, R, f, A, B, C) \
  R##N BUILT_IN f(A##N a, B##N b, C##N c) { RETURN_EACH(R, N, f(a[i], b[i], c[i])) }
#define VECTORISE1(...) VECTOR_WIDTHS(MAP1, __VA_ARGS__)
#define VECTORISE2(...) VECTOR_WIDTHS(MAP2, __VA_ARGS__)
#define VECTORISE3(...) VECTOR_WIDTHS(MAP3, __VA_ARGS__)

// a * b + c with one rounding. libclc calls these too.
float __cruller_fma_f32(float a, float b, float c);
double __cruller_fma_f64(double a, double b, double c);

// The remainder by long division, which serves any operands.
float PRIMITIVE __cruller_long_fmod(float a, float b);

// The 64 bits behind an opaque type.
ulong PRIMITIVE __cruller_handle(sampler_t) __attribute__((const));

// A half's bits to and from a float, rounded to nearest even. passes/lower_half.h calls these too.
float __cruller_widen_half(ushort bits) __attribute__((const));
ushort __cruller_narrow_float(float x) __attribute__((const));
ushort __cruller_narrow_double(double x) __attribute__((const));

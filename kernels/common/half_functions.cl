// cl_khr_fp16: the built-in functions of halves. Most compute in float, whose errors vanish in the last rounding.
// Those that floats and doubles share with halves are in their own files.
#include "common/half.h"

// Out of range, the result is ours to define. Programs for Beignet expect saturation.
#define TO_INTEGER_IN(mode, D)                                                                       \
  D BUILT_IN convert_##D##mode(half x) { return convert_##D##_sat##mode(x); }                        \
  D BUILT_IN convert_##D##_sat##mode(half x) { return convert_##D##_sat##mode((float)x); }           \
  VECTOR_WIDTHS(BY_ELEMENT, D, mode, half) VECTOR_WIDTHS(BY_ELEMENT, D, _sat##mode, half)
#define TO_FLOAT_IN(mode, D) D BUILT_IN convert_##D##mode(half x) { return x; } VECTOR_WIDTHS(BY_ELEMENT, D, mode, half)
// An integer that a float cannot hold is far beyond the largest half.
#define FROM_IN(mode, S, via) \
  half BUILT_IN convert_half##mode(S x) { return as_half(narrow##mode(without_loss((via)x))); } VECTOR_WIDTHS(BY_ELEMENT, half, mode, S)
#define INTEGER_CONVERSIONS(T, ...) MODES(TO_INTEGER_IN, T) MODES(FROM_IN, T, float)
#define FLOAT_CONVERSIONS(T, ...) MODES(TO_FLOAT_IN, T) MODES(FROM_IN, T, T)
INTEGER_TYPES(INTEGER_CONVERSIONS)
FLOAT_TYPES(FLOAT_CONVERSIONS)
MODES(TO_FLOAT_IN, half)

#define UNARY(f) half BUILT_IN f(half x) { return f((float)x); } VECTORISE1(half, f, half)
#define BINARY(f) half BUILT_IN f(half a, half b) { return f((float)a, (float)b); } VECTORISE2(half, f, half, half)
#define WITH_INT(f) half BUILT_IN f(half x, int n) { return f((float)x, n); } VECTORISE2(half, f, half, int)
UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi) UNARY(atan) UNARY(atanh) UNARY(atanpi)
UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp2) UNARY(exp10)
UNARY(expm1) UNARY(fabs) UNARY(floor) UNARY(lgamma) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p) UNARY(logb)
UNARY(rint) UNARY(round) UNARY(rsqrt) UNARY(sin) UNARY(sinh) UNARY(sinpi) UNARY(sqrt) UNARY(tan) UNARY(tanh)
UNARY(tanpi) UNARY(tgamma) UNARY(trunc) UNARY(degrees) UNARY(radians) UNARY(sign)
BINARY(atan2) BINARY(atan2pi) BINARY(copysign) BINARY(fdim) BINARY(fmod) BINARY(hypot)
// LLVM would narrow the float functions back to an intrinsic on halves, which x86 leaves to libm.
half BUILT_IN fmax(half a, half b) { return a < b || a != a ? b : a; } VECTORISE2(half, fmax, half, half)
half BUILT_IN fmin(half a, half b) { return b < a || a != a ? b : a; } VECTORISE2(half, fmin, half, half)
BINARY(maxmag) BINARY(minmag) BINARY(pow) BINARY(powr) BINARY(remainder) BINARY(max) BINARY(min) BINARY(step)
WITH_INT(ldexp) WITH_INT(pown) WITH_INT(rootn)

#define TERNARY(f) \
  half BUILT_IN f(half a, half b, half c) { return f((float)a, (float)b, (float)c); } VECTORISE3(half, f, half, half, half)
TERNARY(mad) TERNARY(clamp) TERNARY(mix) TERNARY(smoothstep)

// The product is exact in a float, and the sum is rounded to odd.
half BUILT_IN fma(half a, half b, half c) {
  const float product = (float)a * (float)b, sum = product + (float)c;
  const float from_c = sum - product, error = (product - (sum - from_c)) + ((float)c - from_c);
  return error < 0 | error > 0 ? as_float(as_int(sum) - ((as_int(sum) ^ as_int(error)) < 0) | 1) : sum;
}
half BUILT_IN nextafter(half x, half to) {
  const half next = as_half((short)(x == 0 ? as_short(to) & 0x8000 | 1 : as_short(x) + ((x < to) == (x > 0) ? 1 : -1)));
  return x == to ? to : isunordered(x, to) ? x + to : next;
}
half BUILT_IN nan(ushort code) { return as_half((ushort)(code | 0x7e00)); }
int BUILT_IN ilogb(half x) { return ilogb((float)x); }
VECTORISE3(half, fma, half, half, half)
VECTORISE2(half, nextafter, half, half)
VECTORISE1(half, nan, ushort)
VECTORISE1(int, ilogb, half)

// math_pointers.cl has the other overloads of these.
#define WITH_SECOND(f, first)                     \
  half BUILT_IN f(half x, private half* out) {    \
    float second;                                 \
    const float result = f((float)x, &second);    \
    *out = second;                                \
    return first;                                 \
  }
WITH_SECOND(fract, min(result, 0x1.ffcp-1f))
WITH_SECOND(modf, result)
WITH_SECOND(sincos, result)
half BUILT_IN frexp(half x, private int* exponent) { return frexp((float)x, (generic int*)exponent); }
half BUILT_IN lgamma_r(half x, private int* sign) { return lgamma_r((float)x, (generic int*)sign); }
half BUILT_IN remquo(half a, half b, private int* quotient) { return remquo((float)a, (float)b, (generic int*)quotient); }

#define SPLAT_SECOND(N, f, B) half##N BUILT_IN f(half##N a, B b) { return f(a, (B##N)b); }
#define WITH_SCALARS(N, ...)                                                                                       \
  SPLAT_SECOND(N, fmin, half) SPLAT_SECOND(N, fmax, half) SPLAT_SECOND(N, min, half) SPLAT_SECOND(N, max, half)    \
  SPLAT_SECOND(N, ldexp, int)                                                                                      \
  half##N BUILT_IN clamp(half##N x, half low, half high) { return clamp(x, (half##N)low, (half##N)high); }         \
  half##N BUILT_IN mix(half##N a, half##N b, half t) { return mix(a, b, (half##N)t); }                             \
  half##N BUILT_IN step(half edge, half##N x) { return step((half##N)edge, x); }                                   \
  half##N BUILT_IN smoothstep(half low, half high, half##N x) { return smoothstep((half##N)low, (half##N)high, x); }
VECTOR_WIDTHS(WITH_SCALARS, )

#define GEOMETRIC(N)                                                                                               \
  half BUILT_IN dot(half##N a, half##N b) { return dot(convert_float##N(a), convert_float##N(b)); }                \
  half BUILT_IN length(half##N p) { return length(convert_float##N(p)); }                                          \
  half BUILT_IN distance(half##N a, half##N b) { return distance(convert_float##N(a), convert_float##N(b)); }      \
  half##N BUILT_IN normalize(half##N p) { return convert_half##N(normalize(convert_float##N(p))); }
GEOMETRIC() GEOMETRIC(2) GEOMETRIC(3) GEOMETRIC(4)
half3 BUILT_IN cross(half3 a, half3 b) { return convert_half3(cross(convert_float3(a), convert_float3(b))); }
half4 BUILT_IN cross(half4 a, half4 b) { return convert_half4(cross(convert_float4(a), convert_float4(b))); }

#define SAMPLED(T, C) \
  half4 BUILT_IN read_imageh(read_only T image, sampler_t sampler, C at) { return convert_half4(read_imagef(image, sampler, at)); }
#define READ(access, T, C) half4 BUILT_IN read_imageh(access T image, C at) { return convert_half4(read_imagef(image, at)); }
#define WRITE(access, T, C) void BUILT_IN write_imageh(access T image, C at, half4 colour) { write_imagef(image, at, convert_float4(colour)); }
#define PLAIN_IMAGE(T, C) READ(read_only, T, C) READ(read_write, T, C) WRITE(write_only, T, C) WRITE(read_write, T, C)
#define IMAGE(T, N) PLAIN_IMAGE(T, int##N) SAMPLED(T, int##N) SAMPLED(T, float##N)
IMAGE(image1d_t, ) IMAGE(image1d_array_t, 2) IMAGE(image2d_t, 2) IMAGE(image2d_array_t, 4) IMAGE(image3d_t, 4)
PLAIN_IMAGE(image1d_buffer_t, int)

#define SCANS(operation)                                                                                           \
  half BUILT_IN work_group_reduce_##operation(half x) { return work_group_reduce_##operation((float)x); }          \
  half BUILT_IN work_group_scan_inclusive_##operation(half x) { return work_group_scan_inclusive_##operation((float)x); } \
  half BUILT_IN work_group_scan_exclusive_##operation(half x) { return work_group_scan_exclusive_##operation((float)x); }
SCANS(add) SCANS(min) SCANS(max)
half BUILT_IN work_group_broadcast(half value, size_t x, size_t y, size_t z) { return work_group_broadcast((float)value, x, y, z); }
half BUILT_IN work_group_broadcast(half value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); }
half BUILT_IN work_group_broadcast(half value, size_t x) { return work_group_broadcast(value, x, 0, 0); }

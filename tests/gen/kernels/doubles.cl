// needs: cl_khr_fp64
// global: 1024
// options: -cl-std=CL3.0
// arg: in uint 4096
// arg: out uint 1024*2*28
// arg: uint 7
#pragma OPENCL FP_CONTRACT OFF
// Every exponent occurs, and more often the denormals, the specials and the sizes at which integers end.
double pick(uint2 bits, uint kind) {
  const double special[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 1, 0x1.fffffffffffffp0, 0x1p-1074};
  const uint exponent = kind == 0 ? bits.y % 3 : kind < 4 ? 1020 + bits.y % 64 : bits.y >> 20 & 2047;
  return kind == 7 ? special[bits.x % 8] : as_double((uint2)(bits.x << bits.y % 2 * 30, bits.y & 0x800fffff | exponent << 20));
}

kernel void run(global const uint4* src, global ulong* dst, uint n) {
  const uint i = get_global_id(0);
  const double x = pick(src[i].xy, i % 8), y = pick(src[i].zw, i / 8 % 8), same = fma(n, 0.1, 1.0 / n) + sqrt((double)n);
  const long whole = as_long(src[i].xw) >> i % 64;
  double sum = same;
  for (uint k = 0; k < i % 5; ++k) sum = -fabs(sum) * y + x;
  const double results[] = {x / y, 1 / x, x / 3, sqrt(x), x + y, x - y, x * y, fma(x, -y, same), sum, floor(x), ceil(x), trunc(x),
                            rint(x), round(x), fmin(x, y) + 0, fmax(x, -y) + 0, copysign(x, y + 0 == y ? y : 1), (float)x, as_float(src[i].x),
                            whole, (ulong)whole, (short)whole, src[i].z, convert_int_sat(x), convert_uchar_sat(x),
                            convert_long_sat(x) % 1000003, convert_ulong_sat_rte(x) % 1000003,
                            isnan(x) + 2 * isinf(x) + 4 * isnormal(x) + 8 * (x < y) + 16 * !(x >= y) + 32 * (x == 0) + 64 * (same > n)};
  for (int k = 0; k < 28; ++k) dst[k * 1024 + i] = isnan(results[k]) ? 1 : as_ulong(results[k]);
}

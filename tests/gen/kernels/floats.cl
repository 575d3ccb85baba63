// global: 256
// options: -cl-std=CL3.0
// arg: in float 257
// arg: out float 256*20
// tolerance: 4e-6
kernel void run(global const float* src, global float* dst) {
  const uint i = get_global_id(0);
  const float x = src[i] * 20 - 10, y = src[i + 1] + 0.01f, odd = i % 4 == 0 ? NAN : i % 4 == 1 ? -INFINITY : x;
  ushort bits;
  vstore_half(x, 0, (half*)&bits);
  const float results[] = {x / y, 1 / y, sqrt(y) + rsqrt(y), exp(x), exp2(x), exp10(x), log(y), pow(y, x), sin(x * 1e5f),
                           atan2(x, y), fmod(x, y), round(x) + floor(y), clamp(x, 0.0f, 1.0f), copysign(y, x), fmax(odd, y),
                           isnan(odd) + 2 * isinf(odd) + 4 * isnormal(odd) + 8 * !(odd < y) + 16 * islessgreater(odd, y),
                           vload_half(0, (half*)&bits), convert_short_sat(odd * 1e4f), (x * 0x1p120f) / 0x1p127f, cbrt(x)};
  for (int k = 0; k < 20; ++k) dst[k * 256 + i] = results[k];
}

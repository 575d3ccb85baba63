// global: 128
// options: -cl-std=CL3.0
// arg: in ulong 129
// arg: out ulong 128*24
// arg: long -12345678901
kernel void run(global const ulong* src, global ulong* dst, long shared) {
  const uint i = get_global_id(0);
  const ulong a = src[i] >> i % 40, b = (src[i + 1] >> i % 61) | 1;
  const long c = i & 1 ? -a : a;
  const ulong results[] = {a + b, a - b, a * b, a / b, a % b, c / (long)b, c % shared, a << b, a >> b, c >> b, mul_hi(a, b),
                           clz(a) + 100 * ctz(a) + 10000 * popcount(a), rotate(a, b), min(c, shared), abs(c), add_sat(a, ~b),
                           sub_sat(c << 1, (long)(b << 30)), (a < b) + 2 * (c >= shared) + 4 * (a == b), as_uint((float)a),
                           as_uint((float)c), (long)(float)(c / 2), __builtin_bswap64(a), (long)(int)a * (int)b, c / 1000 + shared * shared};
  for (int k = 0; k < 24; ++k) dst[k * 128 + i] = results[k];
}

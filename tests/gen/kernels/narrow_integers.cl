// global: 256
// options: -cl-std=CL3.0
// arg: in uint 257
// arg: out uint 256*20
kernel void run(global const uint* src, global uint* dst) {
  const uint i = get_global_id(0), u = i < 4 ? i << 30 : src[i], v = i < 8 ? INT_MIN : src[i + 1];
  const int s = u;
  const uchar4 p = as_uchar4(u), q = as_uchar4(v);
  const short2 g = as_short2(u), h = as_short2(v);
  const uint results[] = {u / 7, u % 1000, s / -9, s % 3, s / 16, (u & 0x7fff) / 255, p.x / (q.y | 1), mul_hi(s, (int)v),
                          as_uint(add_sat(p, q)), as_uint(sub_sat(p, q)), as_uint(sub_sat(g, h)), sub_sat(s, (int)v),
                          as_uint(abs_diff(g, h)), abs_diff(p.x, q.z) + abs_diff(p.y, q.w), as_uint(rotate(p, q)),
                          as_uint(clz(p)) + ctz(u), as_uint(g >> h), as_uint(p.wzyx * q), any(g < h) + 2 * all(p > q),
                          as_uint(convert_uchar4_sat_rte(convert_float4(as_char4(u)) * 2.5f))};
  for (int k = 0; k < 20; ++k) dst[k * 256 + i] = results[k];
}

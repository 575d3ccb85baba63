// Rotation of a grey frame in a buffer.
// global: 1280 720
// arg: in uchar 1280*720
// arg: out uchar 1280*720
// arg: int 1280
// arg: int 720
// arg: float 0.3
// tolerance: 1 0.001
kernel void run(global const uchar* src, global uchar* dst, int width, int height, float angle) {
  int x = get_global_id(0), y = get_global_id(1);
  float2 centre = (float2)(width, height) / 2, d = (float2)(x, y) - centre;
  float2 p = centre + (float2)(d.x * cos(angle) - d.y * sin(angle), d.x * sin(angle) + d.y * cos(angle));
  float value = 0;
  if (p.x >= 0 && p.y >= 0 && p.x < width - 1 && p.y < height - 1) {
    float2 f = p - floor(p);
    global const uchar* q = src + (int)p.y * width + (int)p.x;
    value = mix(mix((float)q[0], (float)q[1], f.x), mix((float)q[width], (float)q[width + 1], f.x), f.y);
  }
  dst[y * width + x] = convert_uchar_sat_rte(value);
}

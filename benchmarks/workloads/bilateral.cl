// An edge-preserving blur whose radius is known only at run time.
// global: 640 360
// arg: in float 640*360
// arg: out float 640*360
// arg: int 3
// tolerance: 1e-4
kernel void run(global const float* src, global float* dst, int radius) {
  int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
  float centre = src[y * width + x], sum = 0, total = 0;
  for (int dy = -radius; dy <= radius; ++dy)
    for (int dx = -radius; dx <= radius; ++dx) {
      float p = src[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
      float weight = exp(-(dx * dx + dy * dy) / 8.0f - (p - centre) * (p - centre) * 20);
      sum += weight * p;
      total += weight;
    }
  dst[y * width + x] = sum / total;
}

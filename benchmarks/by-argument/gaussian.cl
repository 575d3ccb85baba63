// Blurs down columns, and works out its weights from the radius and sigma.
// global: 1920 1080
// arg: in float 1920*1080
// arg: out float 1920*1080
// arg: int 1920
// arg: int 1080
// arg: int 3
// arg: float 1.5
// tolerance: 1e-5
kernel void run(global const float* in, global float* out, int width, int height, int radius, float sigma) {
  int x = get_global_id(0), y = get_global_id(1);
  float sum = 0, total = 0;
  for (int j = -radius; j <= radius; j++) {
    float weight = exp(-j * j / (2 * sigma * sigma));
    sum += weight * in[clamp(y + j, 0, height - 1) * width + x];
    total += weight;
  }
  out[y * width + x] = sum / total;
}

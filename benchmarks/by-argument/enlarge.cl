// Repeats each pixel, by a whole factor.
// global: 1920 1080
// arg: in uint 960*540
// arg: out uint 1920*1080
// arg: int 1920
// arg: int 2
kernel void run(global const uint* in, global uint* out, int width, int factor) {
  int x = get_global_id(0), y = get_global_id(1);
  out[y * width + x] = in[y / factor * (width / factor) + x / factor];
}

// Blurs along rows of interleaved channels.
// global: 1920 1080
// arg: in uchar 1920*1080*4
// arg: out uchar 1920*1080*4
// arg: int 1920
// arg: int 4
// arg: int 3
kernel void run(global const uchar* in, global uchar* out, int width, int channels, int radius) {
  int x = get_global_id(0), row = get_global_id(1) * width;
  for (int c = 0; c < channels; c++) {
    int sum = 0;
    for (int i = -radius; i <= radius; i++) sum += in[(row + clamp(x + i, 0, width - 1)) * channels + c];
    out[(row + x) * channels + c] = sum / (2 * radius + 1);
  }
}

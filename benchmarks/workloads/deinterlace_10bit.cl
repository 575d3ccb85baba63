// Edge-directed interpolation of a field of 10-bit video.
// global: 1920 540
// arg: in ushort 1920*540 1024
// arg: out ushort 1920*1080
// arg: int 1920
// arg: int 540
kernel void run(global const ushort* field, global ushort* frame, int width, int rows) {
  int x = get_global_id(0), y = get_global_id(1);
  global const ushort *above = field + y * width, *below = field + min(y + 1, rows - 1) * width;
  int best = abs(above[x] - below[x]), value = (above[x] + below[x] + 1) >> 1;
  if (x >= 2 && x < width - 2) {
    for (int d = -2; d <= 2; ++d) {
      int difference = abs(above[x + d] - below[x - d]);
      if (difference < best) best = difference, value = (above[x + d] + below[x - d] + 1) >> 1;
    }
  }
  frame[2 * y * width + x] = above[x];
  frame[(2 * y + 1) * width + x] = value;
}

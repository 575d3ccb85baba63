// The sum of absolute differences of each block of two frames.
// global: 240 135
// arg: in uchar 1920*1080
// arg: in uchar 1920*1080
// arg: out uint 240*135
// arg: int 1920
// arg: int 8
kernel void run(global const uchar* a, global const uchar* b, global uint* out, int width, int side) {
  int x = get_global_id(0), y = get_global_id(1);
  uint sum = 0;
  for (int j = 0; j < side; j++) {
    for (int i = 0; i < side; i++) {
      int at = (y * side + j) * width + x * side + i;
      sum += abs_diff(a[at], b[at]);
    }
  }
  out[y * (width / side) + x] = sum;
}

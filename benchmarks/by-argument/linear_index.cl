// Mirrors a picture from a launch of one dimension, so each work-item divides by the width.
// global: 1920*1080
// arg: in uchar 1920*1080
// arg: out uchar 2048*1080
// arg: int 1920
// arg: int 2048
kernel void run(global const uchar* in, global uchar* out, int width, int pitch) {
  int i = get_global_id(0), x = i % width, y = i / width;
  out[y * pitch + x] = in[y * width + width - 1 - x];
}

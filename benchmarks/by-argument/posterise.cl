// Rounds levels to a step, in one of three ways.
// global: 1920*1080
// arg: in uchar 1920*1080
// arg: out uchar 1920*1080
// arg: int 24
// arg: int 1
kernel void run(global const uchar* in, global uchar* out, int step, int rounding) {
  int i = get_global_id(0), level = in[i];
  if (rounding == 1) level += step / 2;
  if (rounding == 2) level += step - 1;
  out[i] = min(level / step * step, 255);
}

// One RGBA frame over another.
// global: 1920*1080
// arg: in uchar 1920*1080*4
// arg: in uchar 1920*1080*4
// arg: out uchar 1920*1080*4
kernel void run(global const uchar4* top, global const uchar4* bottom, global uchar4* dst) {
  size_t i = get_global_id(0);
  uint4 a = convert_uint4(top[i]), b = convert_uint4(bottom[i]);
  dst[i] = convert_uchar4((a * a.w + b * (255 - a.w) + 127) / 255);
}

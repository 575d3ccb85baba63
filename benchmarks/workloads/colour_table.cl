// A curve for each channel, by look-up.
// global: 1920*1080
// arg: in uchar 1920*1080*4
// arg: in uchar 768
// arg: out uchar 1920*1080*4
kernel void run(global const uchar4* src, constant uchar* curves, global uchar4* dst) {
  uchar4 p = src[get_global_id(0)];
  dst[get_global_id(0)] = (uchar4)(curves[p.x], curves[256 + p.y], curves[512 + p.z], p.w);
}

// Packed 24-bit RGB to planar 4:2:0, a 2x2 block to each work-item.
// global: 960 540
// arg: in uchar 1920*1080*3
// arg: out uchar 1920*1620
// arg: int 1920
// arg: int 1080
kernel void run(global const uchar* rgb, global uchar* yuv, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  int3 total = 0;
  for (int dy = 0; dy < 2; ++dy)
    for (int dx = 0; dx < 2; ++dx) {
      int at = (2 * y + dy) * width + 2 * x + dx;
      int3 p = convert_int3(vload3(at, rgb));
      yuv[at] = ((66 * p.x + 129 * p.y + 25 * p.z + 128) >> 8) + 16;
      total += p;
    }
  global uchar* chroma = yuv + width * height + y * (width / 2) + x;
  chroma[0] = ((-38 * total.x - 74 * total.y + 112 * total.z + 512) >> 10) + 128;
  chroma[width * height / 4] = ((112 * total.x - 94 * total.y - 18 * total.z + 512) >> 10) + 128;
}

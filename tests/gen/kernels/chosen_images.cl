// global: 32 16
// arg: image_in RGBA UNORM_INT8 32 16
// arg: image_in RGBA UNORM_INT8 16 8
// arg: image_out RGBA UNORM_INT8 32 16
// arg: image_out RGBA UNORM_INT8 32 16
// arg: int 1
// tolerance: 1
// Images and samplers are chosen as the kernel runs, alike by all work-items or not.
constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void run(read_only image2d_t a, read_only image2d_t b, write_only image2d_t even, write_only image2d_t odd, int mode) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = read_imagef(at.x & 1 ? a : b, edge, at);
  sum += read_imagef(mode ? b : a, at / 2);
  sum += at.x & 2 ? read_imagef(b, border, at) : read_imagef(b, edge, at);
  sum /= get_image_width(at.x & 4 ? a : b) / 4;
  write_imagef(at.x + at.y & 1 ? odd : even, at, sum);
}

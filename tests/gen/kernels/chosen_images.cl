// global: 32 16
// arg: image_in RGBA UNORM_INT8 32 16
// arg: image_in RGBA UNORM_INT8 16 8
// arg: image_out RGBA UNORM_INT8 32 16
// arg: image_out RGBA UNORM_INT8 32 16
// arg: int 1
// tolerance: 1
// The optimiser would like to make one call of each pair, whose image or sampler is then chosen as it runs.
constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void run(read_only image2d_t a, read_only image2d_t b, write_only image2d_t even, write_only image2d_t odd, int mode) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = at.x & 1 ? read_imagef(a, edge, at) : read_imagef(b, edge, at);
  sum += mode ? read_imagef(b, edge, at - 1) : read_imagef(a, edge, at - 1);
  sum += at.x & 2 ? read_imagef(b, border, at) : read_imagef(b, edge, at);
  sum /= (at.x & 4 ? get_image_width(a) : get_image_width(b)) / 4;
  if (at.x + at.y & 1) write_imagef(odd, at, sum);
  else write_imagef(even, at, sum);
}

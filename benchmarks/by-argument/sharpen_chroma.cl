// Sharpens an image of two 16-bit channels, with a reach that is an argument.
// global: 1920 1080
// arg: image_in RG UNORM_INT16 1920 1080
// arg: image_out RG UNORM_INT16 1920 1080
// arg: int 1
// tolerance: 1
constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void run(read_only image2d_t in, write_only image2d_t out, int reach) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int j = -reach; j <= reach; j++)
    for (int i = -reach; i <= reach; i++) sum += read_imagef(in, edge, at + (int2)(i, j));
  write_imagef(out, at, 2 * read_imagef(in, edge, at) - sum / ((2 * reach + 1) * (2 * reach + 1)));
}

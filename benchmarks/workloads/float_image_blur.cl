// A 3x3 blur of an image of floats.
// global: 1280 720
// arg: image_in RGBA FLOAT 1280 720
// arg: image_out RGBA FLOAT 1280 720
// tolerance: 1e-5
constant sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void run(read_only image2d_t src, write_only image2d_t dst) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 sum = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) sum += read_imagef(src, edge, at + (int2)(dx, dy)) * ((2 - abs(dx)) * (2 - abs(dy)));
  write_imagef(dst, at, sum / 16);
}

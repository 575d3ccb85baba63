// global: 40 24
// options: -cl-std=CL3.0
// arg: image_in RGBA UNORM_INT8 32 16
// arg: image_in R UNSIGNED_INT16 32 16
// arg: image_out RGBA UNORM_INT8 40 24
// arg: out uint 40*24
// arg: int 1
// tolerance: 2
constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;
kernel void run(read_only image2d_t colour, read_only image2d_t words, write_only image2d_t out, global uint* dst, int shift) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float4 far = read_imagef(colour, mirror, (convert_float2(at) - 3.25f) / convert_float2(get_image_dim(colour)));
  const float same = read_imagef(colour, border, (int2)(shift, 2)).y;
  if (at.x != 5) write_imagef(out, at, (far + read_imagef(colour, border, at - shift) + same) / 3);
  dst[at.y * 40 + at.x] = 8 * (read_imageui(words, at % 16).x + get_image_width(out) + get_image_channel_order(words));
}

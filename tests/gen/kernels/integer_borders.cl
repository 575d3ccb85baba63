// global: 24 16
// arg: image_in R UNSIGNED_INT16 16 8
// arg: image_in RGBA UNSIGNED_INT8 16 8
// arg: out uint 24*16*12
// arg: int 1
constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t scaled = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
kernel void run(read_only image2d_t words, read_only image2d_t bytes, global uint4* out, int shift) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1)) - 4 * shift;
  out += 3 * (get_global_id(1) * 24 + get_global_id(0));
  out[0] = read_imageui(words, border, at);
  out[1] = read_imageui(bytes, border, convert_float2(at) * 0.75f - 0x1p-22f);
  out[2] = read_imageui(words, scaled, convert_float2(at) / 10.5f);
}

// Two planes of different formats, in images, to a third.
// global: 1920 1080
// arg: image_in R UNORM_INT8 1920 1080
// arg: image_in RG UNORM_INT8 960 540
// arg: image_out RGBA UNORM_INT8 1920 1080
// tolerance: 1
kernel void run(read_only image2d_t luma, read_only image2d_t chroma, write_only image2d_t dst) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  float y = 1.164f * (read_imagef(luma, at).x - 0.0625f);
  float2 uv = read_imagef(chroma, at / 2).xy - 0.5f;
  write_imagef(dst, at, (float4)(y + 1.793f * uv.y, y - 0.213f * uv.x - 0.533f * uv.y, y + 2.112f * uv.x, 1));
}

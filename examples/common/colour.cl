// `colour` holds the weights of red and blue in luma, the level of black, and the span of luma.

float chroma_span(float4 colour) { return colour.z > 0 ? 224.0f : 255.0f; }
float3 luma_weights(float4 colour) { return (float3)(colour.x, 1 - colour.x - colour.y, colour.y); }

float3 nv12_pixel(global const uchar* nv12, int2 size, int2 at, float4 colour) {
  global const uchar* chroma = nv12 + size.x * size.y + at.y / 2 * (size.x + 1 & ~1) + (at.x & ~1);
  const float y = (nv12[at.y * size.x + at.x] - colour.z) * (1 / colour.w);
  const float blue = y + (chroma[0] - 128) * (2 * (1 - colour.y) / chroma_span(colour));
  const float red = y + (chroma[1] - 128) * (2 * (1 - colour.x) / chroma_span(colour));
  const float green = (y - colour.x * red - colour.y * blue) * (1 / luma_weights(colour).y);
  return clamp((float3)(red, green, blue), 0.0f, 1.0f);
}

// One work-item for each two by two pixels.
kernel void rgba_to_planes(global const uchar4* rgba, global uchar* planes, int2 size, float4 colour) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const int2 chroma_size = (size + 1) / 2;
  float3 mean = 0;
  for (int corner = 0; corner < 4; ++corner) {
    const int2 pixel = min(2 * at + (int2)(corner & 1, corner >> 1), size - 1);
    const float3 rgb = convert_float3(rgba[pixel.y * size.x + pixel.x].xyz) * (1 / 255.0f);
    planes[pixel.y * size.x + pixel.x] = convert_uchar_sat_rte(colour.z + colour.w * dot(rgb, luma_weights(colour)));
    mean += rgb / 4;
  }
  const float2 chroma = (mean.zx - dot(mean, luma_weights(colour))) * (chroma_span(colour) / (2 * (1 - colour.yx)));
  global uchar* cb = planes + size.x * size.y + at.y * chroma_size.x + at.x;
  cb[0] = convert_uchar_sat_rte(128 + chroma.x);
  cb[chroma_size.x * chroma_size.y] = convert_uchar_sat_rte(128 + chroma.y);
}

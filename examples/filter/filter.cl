constant sampler_t bilinear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void nv12_to_rgb(global const uchar* nv12, write_only image2d_t rgb, float4 colour) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(rgb, at, (float4)(nv12_pixel(nv12, get_image_dim(rgb), at, colour), 1));
}

// Averages taps by taps samples over each pixel's footprint, so that shrinking does not alias.
kernel void resize(read_only image2d_t from, write_only image2d_t to, float2 scale, int taps) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float step = 1.0f / taps;
  float4 sum = 0;
  for (int y = 0; y < taps; ++y) {
    for (int x = 0; x < taps; ++x) {
      sum += read_imagef(from, bilinear, (convert_float2(at) + ((float2)(x, y) + 0.5f) * step) * scale);
    }
  }
  write_imagef(to, at, sum * (step * step));
}

// An unsharp mask, with a 3x3 binomial blur.
kernel void sharpen(read_only image2d_t from, write_only image2d_t to, float amount) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  float4 blurred = 0;
  for (int y = -1; y <= 1; ++y) {
    for (int x = -1; x <= 1; ++x) {
      blurred += read_imagef(from, nearest, at + (int2)(x, y)) * ((2 - x * x) * (2 - y * y) / 16.0f);
    }
  }
  const float4 pixel = read_imagef(from, nearest, at);
  write_imagef(to, at, pixel + amount * (pixel - blurred));
}

// Scales linear light by `gain`, and rolls off the highlights with Reinhard's curve so that white stays white.
kernel void tone_map(read_only image2d_t from, global uchar4* rgba, float gain) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float3 light = gain * powr(clamp(read_imagef(from, nearest, at).xyz, 0.0f, 1.0f), 2.2f);
  const float3 mapped = light * (1 + light * (1 / (gain * gain))) / (1 + light);
  rgba[at.y * get_image_width(from) + at.x] = convert_uchar4_sat_rte(255 * (float4)(powr(mapped, 1 / 2.2f), 1));
}

// Scales a camera's frame to the screen: in colour inside an ellipse, and in dim grey outside it.
constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

float2 place_on_screen(void) {
  return ((float2)(get_global_id(0), get_global_id(1)) + 0.5f) / (float2)(get_global_size(0), get_global_size(1));
}

// `coding` is the weights of red and of blue in luma, and 1 if the levels span 0 to 255 rather than 16 to 235.
void show(write_only image2d_t screen, float luma, float2 chroma, float4 coding) {
  const float y = coding.z > 0 ? luma : (luma - 16 / 255.0f) * (255 / 219.0f);
  chroma = (chroma - 128 / 255.0f) * (coding.z > 0 ? 1 : 255 / 224.0f);
  const float red = y + 2 * (1 - coding.x) * chroma.y;
  const float blue = y + 2 * (1 - coding.y) * chroma.x;
  const float green = (y - coding.x * red - coding.y * blue) / (1 - coding.x - coding.y);
  const float shade = smoothstep(0.46f, 0.5f, fast_distance(place_on_screen(), 0.5f));
  const float3 colour = mix((float3)(red, green, blue), y / 2, shade);
  write_imagef(screen, (int2)(get_global_id(0), get_global_id(1)), (float4)(colour, 1));
}

kernel void from_yuyv(write_only image2d_t screen, float4 coding, read_only image2d_t frame) {
  const float4 vyu = read_imagef(frame, smooth, place_on_screen());
  show(screen, vyu.y, vyu.zx, coding);
}

kernel void from_nv12(write_only image2d_t screen, float4 coding, read_only image2d_t luma, read_only image2d_t chroma) {
  show(screen, read_imagef(luma, smooth, place_on_screen()).x, read_imagef(chroma, smooth, place_on_screen()).xy, coding);
}

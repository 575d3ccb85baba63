kernel void dimmed_frame(global const uchar* nv12, global uchar4* rgba, int2 size, float4 colour) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  rgba[at.y * size.x + at.x] = convert_uchar4_sat_rte((float4)(170 * nv12_pixel(nv12, size, at, colour), 255));
}

// One work-item for each macroblock. A line runs from where the block was, in yellow, to where it is, in red. A block
// is left alone if it matches nowhere, or has so little detail that it matches anywhere.
kernel void draw_vectors(global const short2* vectors, global const ushort* residuals, global const uchar* luma,
                         global uchar4* rgba, int2 size) {
  const int2 centre = 16 * (int2)(get_global_id(0), get_global_id(1)) + 8;
  const int block = get_global_id(1) * get_global_size(0) + get_global_id(0);
  int detail = 0;
  for (int i = 0; i < 256; ++i) {
    const int2 at = clamp(centre - 8 + (int2)(i % 16, i / 16), 0, size - 1), next = min(at + 2, size - 1);
    detail += abs_diff(luma[at.y * size.x + at.x], luma[next.y * size.x + next.x]);
  }
  if (detail < max(512, (int)residuals[block])) return;

  const float2 vector = convert_float2(vectors[block]) / 4;
  const float steps = ceil(max(fabs(vector.x), fabs(vector.y)));
  for (float step = 0; step <= steps; ++step) {
    const float part = step / max(steps, 1.0f);
    const int2 at = centre + convert_int2_rte(vector * part);
    if (all(at >= 0 & at < size)) rgba[at.y * size.x + at.x] = (uchar4)(255, 255 * part, 0, 255);
  }
}

// Rings and waves that drift with time, as RGB bytes.
kernel void plasma(global uchar* frame, float seconds) {
  const float2 at = (float2)(get_global_id(0), get_global_id(1)) / (float)get_global_size(1) * 8;
  const float level = sin(at.x + seconds) + sin(at.y - seconds) + sin(2 * distance(at, (float2)(7, 4)) - 3 * seconds);
  const float3 colour = 127.5f + 127.5f * cos(level + (float3)(0, 2, 4));
  vstore3(convert_uchar3_sat_rte(colour), get_global_id(1) * get_global_size(0) + get_global_id(0), frame);
}

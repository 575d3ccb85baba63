// Grades RGBA pixels through a 33x33x33 table, with trilinear interpolation.
// global: 1920 1080
// arg: in uchar 1920*1080*4
// arg: in float 33*33*33*3
// arg: out uchar 1920*1080*4
// arg: int 33
// tolerance: 1
float3 entry(global const float* cube, int size, int r, int g, int b) { return vload3((b * size + g) * size + r, cube); }

kernel void run(global const uchar4* in, global const float* cube, global uchar4* out, int size) {
  const int at = get_global_id(1) * get_global_size(0) + get_global_id(0);
  const uchar4 pixel = in[at];
  const float3 place = convert_float3(pixel.xyz) * ((size - 1) / 255.0f);
  const int3 low = min(convert_int3(place), size - 2), high = low + 1;
  const float3 part = place - convert_float3(low);
  const float3 near_low = mix(entry(cube, size, low.x, low.y, low.z), entry(cube, size, high.x, low.y, low.z), part.x);
  const float3 near_high = mix(entry(cube, size, low.x, high.y, low.z), entry(cube, size, high.x, high.y, low.z), part.x);
  const float3 far_low = mix(entry(cube, size, low.x, low.y, high.z), entry(cube, size, high.x, low.y, high.z), part.x);
  const float3 far_high = mix(entry(cube, size, low.x, high.y, high.z), entry(cube, size, high.x, high.y, high.z), part.x);
  const float3 colour = mix(mix(near_low, near_high, part.y), mix(far_low, far_high, part.y), part.z);
  out[at] = (uchar4)(convert_uchar3_sat_rte(colour * 255), pixel.w);
}

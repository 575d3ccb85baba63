// What a GPU must get right before it is used. src/drm/self_test.cpp has the same sums in C++.

kernel void arithmetic(global const uint* in, global uint* out, uint seed) {
  const uint i = get_global_id(0);
  uint x = in[i] ^ seed;
  for (uint round = 0; round < i % 7; ++round) x = x & 1 ? x * 2654435761u + round : x >> 1 ^ mul_hi(x, seed);
  out[i] = x + (uint)((float)(x & 0xfff) * 0.5f + 3) + ((global const uchar*)in)[i];
}

kernel void groups(global const uint* in, global uint* out, uint seed) {
  local uint shared[64];
  shared[get_local_id(0)] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(out + get_global_id(0) / 2, shared[63 - get_local_id(0)] ^ seed);
}

kernel void private_memory(global const uint* in, global uint* out, uint seed) {
  const uint i = get_global_id(0);
  uint table[48];
  for (uint k = 0; k < 48; ++k) table[(k + in[i] % 48) % 48] = in[i] + k * seed;
  out[i] = table[i % 48];
}

kernel void images(read_only image2d_t in, write_only image2d_t out, uint seed) {
  const sampler_t edges = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  const int2 at = (int2)(get_global_id(0) % 64, get_global_id(0) / 64);
  write_imagef(out, at, read_imagef(in, edges, at + (int2)(seed & 3, 0)).wzyx);
}

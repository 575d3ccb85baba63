// Repeated sums over a group. It is built with no -cl-std, as programs for Beignet were.
// global: 512*256
// group: 64
// arg: in float 512*256
// arg: out float 512*256
// arg: uint 100
// tolerance: 1e-4
kernel void run(global const float* src, global float* dst, uint rounds) {
  float sum = 0;
  for (uint i = 0; i < rounds; ++i) sum = work_group_reduce_add(src[get_global_id(0)] + sum / 256);
  dst[get_global_id(0)] = sum;
}

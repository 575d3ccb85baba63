// Repeated sums over a group. It is built with no -cl-std, as programs for Beignet were.
// global: 512*256
// group: 64
// arg: in uint 512*256 1000
// arg: out uint 512*256
// arg: uint 100
kernel void run(global const uint* src, global uint* dst, uint rounds) {
  uint sum = 0;
  for (uint i = 0; i < rounds; ++i) sum = work_group_reduce_add(src[get_global_id(0)] + sum / 256);
  dst[get_global_id(0)] = sum;
}

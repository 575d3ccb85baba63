// A scan of each group, by doubling.
// global: 1024*1024
// group: 256
// arg: in uint 1024*1024 1000
// arg: out uint 1024*1024
// arg: local 1024
kernel void run(global const uint* src, global uint* dst, local uint* sums) {
  uint me = get_local_id(0);
  sums[me] = src[get_global_id(0)];
  for (uint step = 1; step < get_local_size(0); step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint before = me >= step ? sums[me - step] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[me] += before;
  }
  dst[get_global_id(0)] = sums[me];
}

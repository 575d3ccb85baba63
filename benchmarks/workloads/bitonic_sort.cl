// Sorts each group's keys.
// global: 256*1024
// group: 256
// arg: in uint 256*1024
// arg: out uint 256*1024
kernel void run(global const uint* src, global uint* dst) {
  local uint keys[256];
  uint me = get_local_id(0);
  keys[me] = src[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint run = 2; run <= get_local_size(0); run *= 2)
    for (uint gap = run / 2; gap > 0; gap /= 2) {
      uint other = me ^ gap;
      if (other > me) {
        uint a = keys[me], b = keys[other];
        if ((a > b) == ((me & run) == 0)) keys[me] = b, keys[other] = a;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  dst[get_global_id(0)] = keys[me];
}

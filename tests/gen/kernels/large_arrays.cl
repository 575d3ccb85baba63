// global: 128
// group: 64
// arg: in uint 128
// arg: out uint 128
// More private memory than Gen7's dispatcher gives a thread. The barrier keeps all the threads' arrays alive at once.
kernel void run(global const uint* src, global uint* dst) {
  const uint i = get_global_id(0);
  uint table[700];
  for (uint k = 0; k < 700; ++k) table[(k + src[i] % 700) % 700] = src[i] * k;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint k = 0; k < 700; k += 1 + i % 3) dst[i] = dst[i] * 3 + table[k];
}

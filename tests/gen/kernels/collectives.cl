// global: 30 10
// group: 15 5
// options: -cl-std=CL3.0
// arg: in uint 300
// arg: out uint 300*8
// arg: out uint 8
kernel void run(global const uint* src, global uint* dst, global uint* totals) {
  local int largest;
  const uint i = get_global_linear_id(), x = src[i], lane = get_sub_group_local_id();
  largest = INT_MIN;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_max(&largest, x);
  atomic_xor(totals, x);
  atomic_inc(totals + 1 + x % 3);
  atomic_sub(totals + 4, x);
  for (uint old = 0, seen; (seen = atomic_cmpxchg(totals + 5, old, old + i)) != old;) old = seen;
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  // The width of a sub-group differs among devices, so only what does not depend on it is kept.
  const uint size = get_sub_group_size();
  const bool sub_groups_work = sub_group_reduce_add(lane) == size * (size - 1) / 2 & sub_group_broadcast(lane, size - 1) == size - 1 &
                               sub_group_scan_exclusive_add(2) == 2 * lane & sub_group_reduce_max(-1.0f - lane) == -1;
  const uint results[] = {largest, sub_groups_work, work_group_reduce_add(x), work_group_reduce_min((int)x),
                          work_group_scan_inclusive_max(x), work_group_scan_exclusive_add((ulong)x) >> 8,
                          work_group_broadcast(x, 3, 2), work_group_reduce_add((float)(x % 64)) + work_group_any(x % 99 == 0)};
  for (int k = 0; k < 8; ++k) dst[k * 300 + i] = results[k];
}

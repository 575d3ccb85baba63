// needs: cl_khr_int64_extended_atomics
// global: 192
// group: 96
// options: -cl-std=CL3.0
// arg: in uint 384
// arg: out uint 2*24
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define UPDATE(p)                                                                  \
  atom_add(p, x);                                                                  \
  atom_min(p + 1, x);                                                              \
  if (x & 1) atom_xor(p + 2, x);                                                   \
  atom_add(p + 4, atom_add(p + 3, 0xffffffffl));                                   \
  for (long seen = 0, found; (found = atom_cmpxchg(p + 5, seen, seen + x)) != seen;) seen = found;

kernel void run(global const long* src, global long* dst) {
  local long shared[8];
  const uint me = get_local_id(0);
  const long x = src[get_global_id(0)];
  if (me < 8) shared[me] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  UPDATE(dst)
  atom_max((global ulong*)dst + 6, (ulong)x);
  UPDATE(shared)
  barrier(CLK_LOCAL_MEM_FENCE);
  if (me < 8) atomic_store((global atomic_long*)dst + 8 + 8 * get_group_id(0) + me, atomic_load((local atomic_long*)shared + me));
}

// global: 96
// group: 48
// options: -cl-std=CL3.0
// arg: in uchar 4096
// arg: out uchar 96*32
// arg: out uint 96
typedef struct __attribute__((packed)) { uchar tag; uint word; ushort pair[2]; } Record;
typedef struct { int weights[40]; } Table;
constant short squares[] = {0, 1, 4, 9, 16};
constant short* constant tables[] = {squares, squares + 2};
global uint variable[3] = {5, 6, 7};
uint sum_of(uint* p) { return p[0] + p[1] + (to_local(p) != 0) + 2 * (to_private(p) != 0) + 4 * (to_global(p) != 0); }

kernel void run(global const uchar* src, global uchar* bytes, global uint* dst) {
  local uint shared[49];
  const uint i = get_global_id(0), me = get_local_id(0);
  Table table = *(global const Table*)(src + 4 * i);
  table.weights[src[i] % 40] = i;
  uint own[2] = {i, src[1]};
  shared[me] = shared[48] = 3;
  barrier(CLK_LOCAL_MEM_FENCE);
  const Record record = ((global const Record*)src)[i];
  uint sum = sum_of(i % 3 == 0 ? (uint*)own : i % 3 == 1 ? (uint*)shared + me : (uint*)variable + 1);
  for (int k = 0; k < 20; ++k) sum = sum * 3 + ((global const uint*)src)[get_group_id(0) + k];
  dst[i] = sum + table.weights[src[i + 1] % 40] + record.word + record.pair[1] + tables[i & 1][i % 3];
  vstore3(vload3(i, src + 1), 0, bytes + 32 * i + 1);
  *(global Record*)(bytes + 32 * i + 5) = record;
  vstore16(vload16(i, src + 3).sfedcba9876543210, 0, bytes + 32 * i + 15);
  bytes[32 * i + 16] += 1;
}

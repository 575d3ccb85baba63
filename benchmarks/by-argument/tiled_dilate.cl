// The greatest value along a row, through a tile whose size follows from the group's and the radius.
// global: 1920 1080
// group: 64 4
// arg: in uchar 1920*1080
// arg: out uchar 1920*1080
// arg: local 4*128
// arg: int 1920
// arg: int 4
kernel void run(global const uchar* in, global uchar* out, local uchar* tile, int width, int radius) {
  int x = get_local_id(0), span = get_local_size(0) + 2 * radius, row = get_global_id(1) * width;
  int left = get_group_id(0) * get_local_size(0) - radius;
  local uchar* line = tile + get_local_id(1) * span;
  for (int i = x; i < span; i += get_local_size(0)) line[i] = in[row + clamp(left + i, 0, width - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);
  uchar most = 0;
  for (int i = 0; i <= 2 * radius; i++) most = max(most, line[x + i]);
  out[row + get_global_id(0)] = most;
}

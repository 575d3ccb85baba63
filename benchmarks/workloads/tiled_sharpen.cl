// A stencil that stages its tile in local memory, as kernels for GPUs do.
// global: 1920 1080
// group: 16 8
// arg: in uchar 1920*1080
// arg: out uchar 1920*1080
// arg: int 1920
// arg: int 1080
kernel void run(global const uchar* src, global uchar* dst, int width, int height) {
  local uchar tile[10][18];
  int x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 16 - 1, top = get_group_id(1) * 8 - 1;
  for (int j = y; j < 10; j += 8)
    for (int i = x; i < 18; i += 16) tile[j][i] = src[clamp(top + j, 0, height - 1) * width + clamp(left + i, 0, width - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);
  int sharp = 5 * tile[y + 1][x + 1] - tile[y][x + 1] - tile[y + 2][x + 1] - tile[y + 1][x] - tile[y + 1][x + 2];
  dst[get_global_id(1) * width + get_global_id(0)] = convert_uchar_sat(sharp);
}

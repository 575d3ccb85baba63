// Through a padded tile of local memory.
// global: 2048 1024
// group: 16 16
// arg: in float 2048*1024
// arg: out float 2048*1024
// arg: int 2048
// arg: int 1024
kernel void run(global const float* src, global float* dst, int width, int height) {
  local float tile[16][17];
  int x = get_local_id(0), y = get_local_id(1);
  tile[y][x] = src[get_global_id(1) * width + get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  dst[(get_group_id(0) * 16 + y) * height + get_group_id(1) * 16 + x] = tile[x][y];
}

// global: 16 6
// group: 16 1
// options: -cl-std=CL3.0
// arg: image_in RGBA UNSIGNED_INT8 24 8
// arg: image_out RGBA UNSIGNED_INT8 24 20
// arg: in uint 256
// arg: out uint 256
__attribute__((intel_reqd_sub_group_size(16)))
kernel void run(read_only image2d_t src, write_only image2d_t dst, global const uint* words, global uint* shuffled) {
  const int row = get_group_id(1);
  const uint2 block = intel_sub_group_block_read2(src, (int2)(16 * row - 8, row + 2));
  intel_sub_group_block_write2(dst, (int2)(8 * row, 3 * row), block.yx + 1);
  intel_sub_group_block_write_us(dst, (int2)(4, 3 * row + 2), intel_sub_group_block_read_us(src, (int2)(4 * row, row)));
  const uint2 pair = intel_sub_group_block_read2(words + 32 * row);
  intel_sub_group_block_write2(shuffled + 32 * row, (uint2)(intel_sub_group_shuffle_down(pair.x, pair.y, row), intel_sub_group_shuffle_xor(pair.y, 5)));
}

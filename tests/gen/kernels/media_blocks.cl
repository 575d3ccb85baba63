// global: 16 3
// group: 16 1
// options: -cl-std=CL3.0
// arg: image_in R UNSIGNED_INT8 72 40
// arg: image_out R UNSIGNED_INT8 100 72
// arg: out uint 48*8
// Widths that are a power of two and widths that are not, with as much data as the block holds, less and more.
__attribute__((intel_reqd_sub_group_size(16)))
kernel void run(read_only image2d_t src, write_only image2d_t dst, global uint8* out) {
  const int n = get_group_id(1), top = 24 * n;
  const uchar16 bytes = intel_sub_group_media_block_read_uc16((int2)(4 * n - 4, n - 1), 16, 16, src);
  const ushort4 words = intel_sub_group_media_block_read_us4((int2)(60, 30 + n), 6, 12, src);
  const uint2 dwords = intel_sub_group_media_block_read_ui2((int2)(8, n), 7, 8, src);
  intel_sub_group_media_block_write_uc16((int2)(0, top), 32, 8, bytes, dst);
  intel_sub_group_media_block_write_us4((int2)(32, top), 10, 8, words, dst);
  intel_sub_group_media_block_write_ui2((int2)(52, top), 3, 5, dwords, dst);
  intel_sub_group_media_block_write_uc((int2)(64, top), 4, 4, bytes.s3, dst);
  intel_sub_group_media_block_write_ui2((int2)(92, top), 4, 8, dwords, dst);
  out[16 * n + get_sub_group_local_id()] = (uint8)(as_uint4(bytes), as_uint2(words), dwords);
}

// needs: __opencl_c_read_write_images
// global: 32 4
// group: 32 1
// options: -cl-std=CL3.0
// arg: image_out RGBA UNORM_INT8 32 4
// tolerance: 1
kernel void run(read_write image2d_t image) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  for (int round = 0; round < 3; ++round) {
    write_imagef(image, at, read_imagef(image, at).yzwx + (float4)(at.x, at.y, round, get_image_width(image)) / 255);
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
  }
  work_group_barrier(CLK_IMAGE_MEM_FENCE);
  const float4 across = read_imagef(image, (int2)(31 - at.x, at.y));
  work_group_barrier(CLK_IMAGE_MEM_FENCE);
  write_imagef(image, at, across);
}

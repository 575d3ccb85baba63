// The copy that reads textures gets the classes, and the one that serves any launch does not.
// RUN: %ptx %s --print-after image-classes | FileCheck %s

// CHECK-NOT: @k.images
// CHECK: define void @k.textured.images1(
kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {
  write_imagef(out, (int2)0, read_imagef(in, sampler, (float2)1));
}

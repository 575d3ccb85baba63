// With the format of every image, there is code for those formats alone.
// RUN: %cpu %s --print-after llvm-redundancy --options -cruller-variant=k,a=RG/UNORM_INT16,b=R/FLOAT | FileCheck %s --implicit-check-not='@k.images'
// RUN: %cpu %s --print-after facts --options -cruller-variant=k,a=RG/UNORM_INT16 | FileCheck %s --check-prefix=NEAR

// CHECK: define {{.*}} @k(
// CHECK: store i32 4307
// CHECK: store float
// NEAR: call {{.*}}__cruller_image_class
kernel void k(read_only image2d_t a, read_only image2d_t b, global int* type, global float* out) {
  *type = get_image_channel_data_type(a);
  *out = read_imagef(b, (int2)(get_global_id(0), 0)).x;
}

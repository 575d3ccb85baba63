// A kernel with images gets a copy for each class, unless it has a barrier.
// RUN: %cpu %s --print-after image-classes | FileCheck %s
// RUN: %cpu %s --print-after image-classes --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.images1(
// CHECK: define void @k.images2(
// CHECK: define void @k.images3(
// NEAR-NOT: @k.images
#include "either.h"
kernel void k(write_only image2d_t out) {
  write_imagef(out, (int2)(get_global_id(0), 0), 1);
  EITHER(, barrier(CLK_GLOBAL_MEM_FENCE));
}

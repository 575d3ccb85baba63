// A kernel that samples an image gets a copy that reads textures. One that only writes does not.
// RUN: %ptx %s --print-after textures | FileCheck %s
// RUN: %ptx %s --print-after textures --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.textured(
// NEAR-NOT: @k.textured
#include "either.h"
kernel void k(read_only image2d_t in, write_only image2d_t out, sampler_t sampler) {
  write_imagef(out, (int2)0, EITHER(read_imagef(in, sampler, (float2)1), 1));
}

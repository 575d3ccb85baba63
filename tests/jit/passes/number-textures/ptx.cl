// A copy whose textures are known starts an entry. One that chooses its image as it runs is deleted.
// RUN: %ptx %s --print-after number-textures | FileCheck %s
// RUN: %ptx %s --print-after number-textures --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.textured(
// CHECK: "cruller-entry"="0"
// NEAR-NOT: @k.textured
#include "either.h"
kernel void k(read_only image2d_t a, read_only image2d_t b, sampler_t sampler, global float4* p, int n) {
  *p = read_imagef(EITHER(a, n ? a : b), sampler, (float2)1);
}

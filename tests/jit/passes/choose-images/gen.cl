// An image that is chosen at run time becomes a switch.
// RUN: %gen %s --print-after choose-images | FileCheck %s
// RUN: %gen %s --print-after choose-images --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: switch i32
// NEAR-NOT: switch i32
#include "either.h"
kernel void k(read_only image2d_t a, read_only image2d_t b, global float4* p, int n) {
  *p = read_imagef(EITHER(n ? a : b, b), (int2)n);
}

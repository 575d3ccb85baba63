// A vector whose elements are treated apart becomes scalars. One that is treated alike stays.
// RUN: %cpu %s --print-after vector-types | FileCheck %s
// RUN: %cpu %s --print-after vector-types --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK-NOT: fmul <4 x float>
// CHECK: fmul float
// NEAR: fmul <4 x float>
#include "either.h"
kernel void k(global float4* in, global float* out) {
  const float4 v = in[get_global_id(0)] * in[get_global_id(0) + 1];
  EITHER(out[get_global_id(0)] = v.x + v.y + v.z + v.w, in[get_global_id(0)] = v);
}

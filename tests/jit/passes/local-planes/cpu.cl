// Only the plane that is read is written. An array that is also read as bytes keeps its layout.
// RUN: %cpu %s --print-after local-planes | FileCheck %s
// RUN: %cpu %s --print-after local-planes --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: store float {{.*}} addrspace(3)
// CHECK-NOT: store {{.*}} addrspace(3)
// CHECK: @_Z7barrierj
// NEAR: store <4 x float> {{.*}} addrspace(3)
#include "either.h"
kernel void k(global float* p) {
  local float4 tile[64];
  const int l = get_local_id(0);
  tile[l] = (float4)(p[l], p[l + 64], 0, 1);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  p[l] = EITHER(tile[63 - l].y, ((local uchar*)tile)[l]);
}

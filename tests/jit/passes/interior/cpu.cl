// A clamp of the id is checked once. A clamp of data cannot be.
// RUN: %cpu %s --print-after interior | FileCheck %s
// RUN: %cpu %s --print-after interior --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.fast(
// CHECK: call void @__cruller_require
// CHECK-NOT: @llvm.smin
// CHECK: ret void
// NEAR-NOT: call void @__cruller_require
#include "either.h"
kernel void k(global int* p, int last) {
  const int x = get_global_id(0);
  p[x] = p[min(EITHER(x, p[x]), last)];
}

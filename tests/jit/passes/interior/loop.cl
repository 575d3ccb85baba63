// A clamp in a loop is checked once for all its rounds. One of data is not.
// RUN: %cpu %s --print-after interior | FileCheck %s
// RUN: %cpu %s --print-after interior --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.fast(
// CHECK: call void @__cruller_require
// CHECK-NOT: @llvm.smin
// CHECK: ret void
// NEAR-NOT: call void @__cruller_require
#include "either.h"
kernel void k(global const int* in, global int* out, int last) {
  const int x = get_global_id(0);
  int sum = 0;
#pragma nounroll
  for (int i = 0; i < 40; ++i) sum += in[min(EITHER(x + i, sum), last)];
  out[x] = sum;
}

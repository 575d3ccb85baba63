// The lanes leave a loop together if its stride is the same for all.
// RUN: %cpu %s --print-after interior | FileCheck %s
// RUN: %cpu %s --print-after interior --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.fast(
// CHECK: urem i32
// CHECK: call void @__cruller_require
// NEAR-NOT: urem
#include "either.h"
kernel void k(global const int* in, global int* out, int count) {
  int sum = 0;
  for (int i = get_global_id(0); i < count; i += EITHER(get_global_size(0), in[i])) sum += in[i];
  out[get_global_id(0)] = sum;
}

// A work-item's neighbouring loads become one, unless they reach into the next work-item's.
// RUN: %cpu %s --print-after merge-accesses | FileCheck %s
// RUN: %cpu %s --print-after merge-accesses --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: load <2 x i32>
// NEAR-NOT: load <2 x i32>
#include "either.h"
kernel void k(global int* in, global int* out) {
  const int x = get_global_id(0), at = x * EITHER(2, 1);
  out[x] = in[at] * in[at + 1];
}

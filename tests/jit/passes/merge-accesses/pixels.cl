// Two pixels side by side, at a place that is looked up, are one load. Two that are apart are not.
// RUN: %cpu %s --print-after merge-accesses | FileCheck %s
// RUN: %cpu %s --print-after merge-accesses --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: load <2 x i32>
// NEAR-NOT: load <2 x i32>
#include "either.h"
kernel void k(global int* map, global uchar4* in, global uchar4* out) {
  const int x = get_global_id(0);
  out[x] = max(in[map[x]], in[map[x] + EITHER(1, 2)]);
}

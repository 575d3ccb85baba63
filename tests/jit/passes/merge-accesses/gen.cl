// Neighbouring loads become one message, unless a store that may hit them lies between.
// RUN: %gen %s --print-after merge-accesses | FileCheck %s
// RUN: %gen %s --print-after merge-accesses --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: load <2 x i32>
// NEAR-NOT: load <2 x i32>
#include "either.h"
kernel void k(global int* in, global int* out) {
  const int at = get_global_id(0) * 2, first = in[at];
  EITHER(, out[at + 9] = 0);
  out[at] = first * in[at + 1];
}

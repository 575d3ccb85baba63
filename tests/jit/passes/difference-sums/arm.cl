// Pairs of differences are added in 16 bits. Two differences are too few.
// RUN: %arm %s --print-after difference-sums | FileCheck %s
// RUN: %arm %s --print-after difference-sums --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: neon.addp.v8i16
// NEAR-NOT: neon.addp
#include "either.h"
kernel void k(global const uchar* a, global const uchar* b, global uint* out) {
  const int at = get_global_id(0) * 8;
  uint sum = 0;
  for (int i = 0; i < EITHER(8, 2); ++i) sum += abs_diff(a[at + i], b[at + i]);
  out[get_global_id(0)] = sum;
}

// A kernel with a few look-ups in a table gets several work-items to a thread. One with many does not.
// RUN: %ptx %s --print-after versions | FileCheck %s
// RUN: %ptx %s --print-after versions --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.apart(
// NEAR-NOT: @k.apart
#include "either.h"
kernel void k(global const int* in, global const int* table, global int* out) {
  int sum = 0;
#pragma unroll
  for (int i = 0; i < EITHER(3, 8); ++i) sum += table[in[get_global_id(0)] + 33 * i];
  out[get_global_id(0)] = sum;
}

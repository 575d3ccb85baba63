// What all work-items load is kept once for the group. What is volatile is kept for each.
// RUN: %cpu %s --print-after regions | FileCheck %s
// RUN: %cpu %s --print-after regions --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.region(
// CHECK: getelementptr i8, ptr %next_state
// CHECK: define void @k.region.1(
// CHECK: getelementptr i8, ptr %state
// NEAR: define void @k.region.1(
// NEAR-NOT: ptr %state, i64
// NEAR: ptr %scratch
#include "either.h"
kernel void k(EITHER(, volatile) global int* in, global int* out) {
  const int seen = *in;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[get_global_id(0)] = seen;
}

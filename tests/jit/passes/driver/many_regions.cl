// Each of many regions reads the arguments anew, so that what it makes of them is not live through the others.
// RUN: %cpu %s --print-after driver | FileCheck %s
// RUN: %cpu %s --print-after driver --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define dso_local void @cruller.entry.k(
// CHECK-COUNT-33: load volatile float
// NEAR: define dso_local void @cruller.entry.k(
// NEAR-NOT: load volatile float
#include "either.h"
#define FOUR(step) step step step step
#define STEP p[get_global_id(0)] = p[get_global_id(0) ^ 1] * gain; barrier(CLK_GLOBAL_MEM_FENCE);
kernel void k(global float* p, float gain) {
  FOUR(FOUR(STEP))
  EITHER(FOUR(FOUR(STEP)) FOUR(STEP), )
}

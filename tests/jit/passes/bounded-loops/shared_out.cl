// A loop that a group shares out is unrolled, if each work-item has only a few rounds.
// RUN: %cpu %s --print-after bounded-loops | FileCheck %s
// RUN: %cpu %s --print-after bounded-loops --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: store i32 7
// CHECK: store i32 7
// CHECK: store i32 7
// NEAR: store i32 7
// NEAR-NOT: store i32 7
#include "either.h"
__attribute__((reqd_work_group_size(16, 1, 1))) kernel void k(global int* p) {
#pragma nounroll
  for (int i = get_local_id(0); i < EITHER(40, 400); i += 16) p[i] = 7;
}

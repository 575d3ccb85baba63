// An element that may not exist is frozen, and what Clang folded to poison is 0.
// RUN: %cpu %s --print-after define-values --options -w | FileCheck %s
// RUN: %cpu %s --print-after define-values --options -w --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: extractelement
// CHECK-NEXT: freeze
// CHECK: store i32 0
// NEAR-NOT: freeze
#include "either.h"
kernel void k(global int* p, int4 v, uint n) {
  p[0] = v[EITHER(n, n & 3)];
  p[1] = 7 / 0;
}

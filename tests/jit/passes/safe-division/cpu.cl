// A divisor that may be 0 or -1 is replaced. A harmless constant is not.
// RUN: %cpu %s --print-after safe-division | FileCheck %s
// RUN: %cpu %s --print-after safe-division --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: [[SAFE:%.*]] = select i1 {{.*}}, i32 1, i32
// CHECK: sdiv i32 {{.*}}, [[SAFE]]
// NEAR-NOT: select
// NEAR: sdiv i32 {{.*}}, 7
#include "either.h"
kernel void k(global int* p, int n) { *p = *p / EITHER(n, 7); }

// An array whose accesses all have one size is interleaved. One that is also read as bytes stays whole.
// RUN: %cpu %s --print-after private-memory | FileCheck %s
// RUN: %cpu %s --print-after private-memory --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK-NOT: alloca
// CHECK: store i32 {{.*}}
// CHECK: [[PLACE:%.*]] = getelementptr [4 x i8], ptr
// CHECK-NEXT: load i32, ptr [[PLACE]]
// NEAR-NOT: getelementptr [4 x i8]
// NEAR: getelementptr [64 x i8], ptr
#include "either.h"
kernel void k(global int* p) {
  int table[16];
  table[p[0]] = 1;
  p[1] = EITHER(table, ((char*)table))[p[2]];
}

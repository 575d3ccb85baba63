// An access tests its pointer only if some generic pointer may be local.
// RUN: %gen %s --print-after generic-pointers | FileCheck %s
// RUN: %gen %s --print-after generic-pointers --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: br i1
// CHECK: store i32 5, ptr addrspace(3)
// NEAR-NOT: store i32 5, ptr addrspace(3)
#include "either.h"
kernel void k(global int* p, local int* shared, int n) {
  int own[4];
  int* either = n ? (int*)p : EITHER((int*)shared, own + p[2]);
  *either = 5;
}

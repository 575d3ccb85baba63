// A local variable lies at address 0, unless a pointer to it may be taken for null.
// RUN: %gen %s --print-after place-variables | FileCheck %s
// RUN: %gen %s --print-after place-variables --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: inttoptr i32 0 to ptr addrspace(3)
// NEAR: inttoptr i32 4 to ptr addrspace(3)
#include "either.h"
kernel void k(global ulong* p, local int* other) {
  local int shared[8];
  shared[p[0]] = 1;
  p[1] = shared[p[2]] + EITHER(0, (other == 0));
}

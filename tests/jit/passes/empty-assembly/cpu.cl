// An empty asm goes. Only one that names memory leaves a fence.
// RUN: %cpu %s --print-after empty-assembly | FileCheck %s
// RUN: %cpu %s --print-after empty-assembly --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK-NOT: asm
// CHECK: call void @_Z9mem_fencej
// NEAR-NOT: mem_fence
#include "either.h"
kernel void k(global int* p, int x) {
  __asm__ volatile("" : "+r"(x) : : EITHER("memory", "cc"));
  *p = x;
}

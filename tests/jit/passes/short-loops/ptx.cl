// A short loop is unrolled, unless it has a barrier.
// RUN: %ptx %s --print-after short-loops | FileCheck %s
// RUN: %ptx %s --print-after short-loops --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: llvm.loop.unroll.disable
// NEAR-NOT: llvm.loop.unroll.disable
#include "either.h"
kernel void k(global int* p, int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) {
    sum += p[i];
    EITHER(, barrier(CLK_LOCAL_MEM_FENCE));
  }
  p[get_global_id(0)] = sum;
}

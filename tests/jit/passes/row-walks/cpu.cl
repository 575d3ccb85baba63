// A loop along each work-item's own row is unrolled. One down a column is not.
// RUN: %cpu %s --print-after row-walks | FileCheck %s
// RUN: %cpu %s --print-after row-walks --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.fast(
// CHECK: llvm.loop.unroll.disable
// NEAR-NOT: llvm.loop.unroll.disable
#include "either.h"
kernel void k(global int* p, int n) {
  const int x = get_global_id(0);
  int sum = 0;
  for (int i = 0; i < n; ++i) sum += p[EITHER(x * n + i, i * n + x)];
  p[x] = sum;
}

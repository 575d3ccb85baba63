// Bytes are compared as bytes, though each is used twice. A signed and an unsigned one cannot be.
// RUN: %cpu %s --print-after narrow-extremes | FileCheck %s
// RUN: %cpu %s --print-after narrow-extremes --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK-DAG: call i8 @llvm.umin.i8
// CHECK-DAG: call i8 @llvm.umax.i8
// NEAR-NOT: .i8(
#include "either.h"
kernel void k(global uchar* in, global int* out) {
  const int x = get_global_id(0), a = in[x], b = (EITHER(uchar, char))in[x + 1];
  out[x] = min(a, b) * a + max(a, b) * b;
}

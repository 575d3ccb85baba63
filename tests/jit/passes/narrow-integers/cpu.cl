// A sum that fits 16 bits is computed in them. One that may not, and whose high bits count, is not.
// RUN: %cpu %s --print-after narrow-integers | FileCheck %s
// RUN: %cpu %s --print-after narrow-integers --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.fast(
// CHECK: call i16 @llvm.umin.i16
// NEAR-NOT: i16
#include "either.h"
kernel void k(global uchar* p) {
  const int x = get_global_id(0);
  p[x] = min((p[x] * EITHER(200, 20000) + p[x + 1] * 3) >> 7, 255);
}

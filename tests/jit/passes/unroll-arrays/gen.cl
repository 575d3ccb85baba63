// An array that a loop fills goes to registers, if it is small enough for them.
// RUN: %gen %s --print-after unroll-arrays | FileCheck %s
// RUN: %gen %s --print-after unroll-arrays --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK-NOT: alloca
// NEAR: alloca
#include "either.h"
kernel void k(global float* p) {
  float row[EITHER(64, 200)];
  for (int i = 0; i < EITHER(64, 200); ++i) row[i] = native_sin(p[i] * p[i + 1] + p[i + 2] * p[i + 3] + p[2 * i] * p[3 * i]);
  for (int i = 0; i < EITHER(64, 200); ++i) p[i] = row[63 - i % 64] * p[i + 5] + p[i + 6] * p[i + 7] + p[i * 2] * p[i * 3];
}

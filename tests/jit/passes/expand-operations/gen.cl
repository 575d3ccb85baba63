// A division by a constant becomes a multiplication. The EU does any other of dwords itself.
// RUN: %gen %s --print-after expand-operations | FileCheck %s
// RUN: %gen %s --print-after expand-operations --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK-NOT: udiv
// CHECK: multiply_high
// NEAR: udiv i32
#include "either.h"
kernel void k(global uint* p) { p[0] /= EITHER(7, p[1]); }

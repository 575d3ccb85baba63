// Doubles are divided by a routine, and floats by the hardware.
// RUN: %gen %s --print-after double-routines | FileCheck %s
// RUN: %gen %s --print-after double-routines --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK-NOT: fdiv double
// CHECK: ret void
// NEAR: fdiv float
#include "either.h"
kernel void k(global EITHER(double, float) * p) { p[0] /= p[1]; }

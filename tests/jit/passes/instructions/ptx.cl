// Floats are divided by the quick instruction. Doubles must be divided exactly.
// RUN: %ptx %s --print-after instructions | FileCheck %s
// RUN: %ptx %s --print-after instructions --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: div.full.f32
// NEAR: fdiv {{.*}}double
#include "either.h"
kernel void k(global EITHER(float, double) * p) { p[0] /= p[1]; }

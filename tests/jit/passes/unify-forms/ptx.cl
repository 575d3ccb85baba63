// A number that is not negative is converted as a signed one.
// RUN: %ptx %s --print-after unify-forms | FileCheck %s
// RUN: %ptx %s --print-after unify-forms --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: sitofp
// NEAR-NOT: sitofp
#include "either.h"
kernel void k(global float* p, uint n) { *p = EITHER(n >> 1, n); }

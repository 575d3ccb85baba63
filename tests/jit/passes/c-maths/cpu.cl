// What would call the C library calls OpenCL's. What every device has an instruction for stays.
// RUN: %cpu %s --print-after c-maths | FileCheck %s
// RUN: %cpu %s --print-after c-maths --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: call float @_Z3sinf
// NEAR: call float @llvm.fabs.f32
#include "either.h"
kernel void k(global float* p) { *p = EITHER(__builtin_sinf, __builtin_fabsf)(*p); }

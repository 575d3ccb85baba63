// Halves are added as floats. One that is only copied is not converted.
// RUN: %cpu %s --print-after half | FileCheck %s
// RUN: %cpu %s --print-after half --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK-NOT: fadd half
// CHECK: fadd float
// NEAR-NOT: float
// NEAR: store i16
#include "either.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(global half* p) { p[0] = EITHER(p[1] + p[2], p[1]); }

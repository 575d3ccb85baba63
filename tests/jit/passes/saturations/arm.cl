// The conversion and the narrowing saturate, with no clamp. A clamp to another range stays.
// RUN: %arm %s --emit asm | FileCheck %s --implicit-check-not=fmaxnm
// RUN: %arm %s --emit asm --options -DNEAR | FileCheck %s --check-prefix=NEAR --implicit-check-not=uqxtn

// CHECK: fcvtnu
// CHECK: uqxtn
// NEAR: umin
#include "either.h"
kernel void k(global const float* in, global uchar* out) {
  out[get_global_id(0)] = rint(clamp(in[get_global_id(0)], 0.0f, EITHER(255.0f, 235.0f)));
}

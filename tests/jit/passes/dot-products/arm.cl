// ARMv8.2 multiplies bytes that are both signed or both not. ARMv8.0 has no such instruction.
// RUN: %arm --target aarch64-v8.2 %s --emit asm | FileCheck %s
// RUN: %arm --target aarch64-v8.2 %s --emit asm --options -DNEAR | FileCheck %s --check-prefix=NEAR
// RUN: %arm %s --emit asm | FileCheck %s --check-prefix=NEAR

// CHECK: sdot
// NEAR-NOT: {{[su]dot}}
#include "either.h"
kernel void k(global const char4* in, EITHER(char4, uchar4) weights, global int* out) {
  out[get_global_id(0)] = dot(in[get_global_id(0)], weights);
}

// A variant shows where it writes, unless that depends on what it reads, or it reads what it writes.
// RUN: %cpu %s --print-after footprint --options -cruller-variant=k,width=99 | FileCheck %s
// RUN: %cpu %s --print-after footprint --options '-DIF=in[x] -cruller-variant=k,width=99' | FileCheck %s --check-prefix=NEAR
// RUN: %cpu %s --print-after footprint --options '-DIF=x*gain<7 -cruller-variant=k,width=99' | FileCheck %s --check-prefix=NEAR
// RUN: %cpu %s --print-after footprint --options '-DIF=(ulong)(in+x)&4 -cruller-variant=k,width=99' | FileCheck %s --check-prefix=NEAR
// RUN: %cpu %s --print-after footprint --options '-DNEAR -cruller-variant=k,width=99' | FileCheck %s --check-prefix=NEAR
// RUN: %cpu %s --print-after footprint | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.footprint(
// CHECK-NOT: load
// CHECK: store i32 -1
// NEAR-NOT: footprint(
#include "either.h"
#ifndef IF
#define IF x < width
#endif
kernel void k(global float* in, global float* out, int width, float gain) {
  const int x = get_global_id(0);
  if (IF) out[x] = EITHER(in, out)[x + 1] * gain;
}

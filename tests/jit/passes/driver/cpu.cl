// The fast packet is inlined in the entry. The general one stays out of line, unless the group has a state.
// RUN: %cpu %s --print-after driver | FileCheck %s
// RUN: %cpu %s --print-after driver --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define internal void @k.packet(
// CHECK: define dso_local void @cruller.entry.k(
// CHECK-NOT: define
// NEAR-NOT: .packet(
#include "either.h"
kernel void k(global int* p) {
  p[get_global_id(0)] = 1;
  EITHER(, barrier(CLK_GLOBAL_MEM_FENCE));
}

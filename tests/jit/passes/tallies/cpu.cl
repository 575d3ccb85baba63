// Counters that are only added to get stand-ins, if the buffers are apart. One whose old value is used does not.
// RUN: %cpu %s --print-after tallies | FileCheck %s
// RUN: %cpu %s --print-after tallies --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: icmp ne i32 %buffers_are_apart, 0
// CHECK: atomicrmw add ptr addrspace(3)
// CHECK: atomicrmw add ptr addrspace(1)
// CHECK: "cruller-tallies"="0,256"
// NEAR-NOT: {{atomicrmw add ptr addrspace\(3\)|cruller-tallies}}
#include "either.h"
kernel void k(global uint* bins, global uchar* in) { EITHER(, in[0] =) atomic_inc(&bins[in[get_global_id(0)]]); }

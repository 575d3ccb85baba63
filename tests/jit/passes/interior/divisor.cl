// A division gives the same row in all lanes, if its divisor fits 31 bits.
// RUN: %cpu %s --print-after interior | FileCheck %s
// RUN: %cpu %s --print-after interior --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: call void @__cruller_require
// NEAR-NOT: call void @__cruller_require
#include "either.h"
kernel void k(global long* p, long start) { p[get_global_id(0)] = (get_global_id(0) + start) / EITHER(1000, 0x100000001); }

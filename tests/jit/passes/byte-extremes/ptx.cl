// Four bytes are compared as two pairs of halfwords. Two are not worth it.
// RUN: %ptx --target sm_90 %s --print-after byte-extremes | FileCheck %s
// RUN: %ptx --target sm_90 %s --print-after byte-extremes --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: min.u16x2
// NEAR-NOT: min.u16x2
#include "either.h"
kernel void k(global EITHER(uchar4, uchar2) * p) { p[0] = min(p[1], p[2]); }

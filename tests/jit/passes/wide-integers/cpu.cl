// Only a long long needs the library.
// RUN: %cpu %s --print-after wide-integers | FileCheck %s
// RUN: %cpu %s --print-after wide-integers --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: call <2 x i64> @__cruller_wide_add(<2 x i64> {{.*}}, <2 x i64> <i64 7, i64 0>)
// CHECK: @__cruller_wide_urem
// NEAR: urem i64
#include "either.h"
kernel void k(global ulong* p, ulong n) { *p = (*p + EITHER(7ULL, 7UL)) % n; }

// A function stays only if a kernel reaches it.
// RUN: %cpu %s --print-after unreachable | FileCheck %s
// RUN: %cpu %s --print-after unreachable --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK-NOT: @helper
// NEAR: define internal spir_func i32 @helper
#include "either.h"
int helper(int x) { return x + 1; }
kernel void k(global int* p) { *p = EITHER(1, helper(*p)); }

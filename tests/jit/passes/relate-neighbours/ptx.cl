// An address that is a constant way from an earlier one is written so.
// RUN: %ptx %s --print-after relate-neighbours | FileCheck %s
// RUN: %ptx %s --print-after relate-neighbours --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: load i32, ptr addrspace(1) [[FIRST:%[a-z0-9.]+]],
// CHECK: getelementptr i8, ptr addrspace(1) [[FIRST]], i64 12
// NEAR-NOT: getelementptr i8, ptr addrspace(1) {{.*}}, i64 12
#include "either.h"
kernel void k(global int* p, uint n, uint m) { p[get_local_id(0)] = p[n] * p[EITHER(n, m) + 3]; }

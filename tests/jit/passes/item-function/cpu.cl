// Ids become parameters. `restrict` is kept, unless a barrier lets other work-items in.
// RUN: %cpu %s --print-after item-function | FileCheck %s
// RUN: %cpu %s --print-after item-function --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k(ptr addrspace(1) noalias {{.*}}%p, i32 {{.*}} %global_id.x
// CHECK-NOT: call {{.*}}get_global_id
// NEAR: define void @k(ptr addrspace(1) {{(align 4 )?}}%p,
#include "either.h"
kernel void k(global int* restrict p) {
  p[get_global_id(0)] = 1;
  EITHER(, barrier(CLK_GLOBAL_MEM_FENCE));
}

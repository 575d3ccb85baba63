// A tile that only copies is read from the original. One whose places depend on data is not.
// RUN: %cpu %s --print-after fuse-groups --options -cl-std=CL1.2 | FileCheck %s
// RUN: %cpu %s --print-after fuse-groups --options -cl-std=CL1.2 --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.fused(
// CHECK-NOT: load i32, ptr addrspace(3)
// CHECK: ret void
// CHECK: define i32 @k.inside(
// NEAR-NOT: @k.fused
#include "either.h"
__attribute__((reqd_work_group_size(16, 1, 1))) kernel void k(global const int* in, global int* out, int n) {
  local int tile[18];
  const int x = get_global_id(0), l = get_local_id(0);
  tile[l] = in[x];
  if (l < 2) tile[16 + l] = in[x + 16];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[x] = tile[l] + tile[EITHER(l + 2, tile[l] & 15)];
}

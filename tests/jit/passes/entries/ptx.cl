// A kernel that ignores groups checks that its thread is inside the range. One with groups has no need to.
// RUN: %ptx %s --print-after entries | FileCheck %s
// RUN: %ptx %s --print-after entries --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k0_0_k(
// CHECK: @llvm.nvvm.read.ptx.sreg.tid.x
// CHECK: icmp ult
// NEAR: define void @k0_0_k(
// NEAR-NOT: icmp ult
#include "either.h"
kernel void k(global int* p) { p[EITHER(get_global_id, get_local_id)(0)] = 1; }

// A 64-bit atomic in local memory takes a lock. One in global memory has a message.
// RUN: %gen %s --print-after wide-atomics | FileCheck %s
// RUN: %gen %s --print-after wide-atomics --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: atomicrmw xchg ptr addrspace(3) {{.*}}, i32 1
// CHECK-NOT: atomicrmw add
// NEAR: atomicrmw add ptr addrspace(1) {{.*}}, i64
#include "either.h"
kernel void k(EITHER(local, global) ulong* p) { atom_add(p, 5); }

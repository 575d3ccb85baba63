// A load of constant memory moves above a store, and one that the store may change does not.
// RUN: %ptx %s --print-after hoist-loads | FileCheck %s
// RUN: %ptx %s --print-after hoist-loads --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: load i32, ptr addrspace(2)
// CHECK: store i32 7
// NEAR: store i32 7
// NEAR: load i32, ptr addrspace(1)
#include "either.h"
kernel void k(global int* out, EITHER(constant, global) int* in) {
  out[get_local_id(0)] = 7;
  out[99] = in[get_local_id(0)];
}

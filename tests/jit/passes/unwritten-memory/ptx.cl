// Only the version for arguments that are apart takes its input as invariant, and never what it writes.
// RUN: %ptx %s --print-after unwritten-memory | FileCheck %s

// CHECK: define void @k.apart(
// CHECK: load i32, {{.*}} !invariant.load
// CHECK-NOT: !invariant.load
// CHECK: define void @k(
// CHECK-NOT: !invariant.load
kernel void k(global int* in, global int* out) { out[get_global_id(0)] += in[get_global_id(0)]; }

// Across a store to another argument, only the fast packet merges, and it checks that the two are apart.
// RUN: %cpu %s --print-after merge-accesses | FileCheck %s

// CHECK: define void @k(
// CHECK-NOT: load <2 x i32>
// CHECK: define void @k.fast(
// CHECK: icmp ne i32 %buffers_are_apart, 0
// CHECK: load <2 x i32>
kernel void k(global int* in, global int* out) {
  const int at = get_global_id(0) * 2;
  out[at] = in[at];
  out[at + 1] = in[at + 1];
}

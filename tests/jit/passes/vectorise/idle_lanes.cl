// No idle lane divides by 0.
// RUN: %cpu %s --print-after vectorise | FileCheck %s

// CHECK: define void @k.fast.packet(
// CHECK: udiv <32 x i32> {{.*}}, <i32 1, i32 1, i32 2, i32 3, i32 1,
kernel void k(global uint* p) {
  const uint x = get_global_id(0), count = x & 3;
  if (p[x] < count) p[x] = p[x + 99] / count;
}

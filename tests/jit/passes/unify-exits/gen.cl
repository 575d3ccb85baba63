// A trap's block leads to the one that returns.
// RUN: %gen %s --print-after unify-exits | FileCheck %s

// CHECK-NOT: unreachable
// CHECK: ret void
// CHECK-NOT: {{unreachable|ret void}}
kernel void k(global int* p) {
  if (p[0]) __builtin_trap();
  p[1] = 1;
}

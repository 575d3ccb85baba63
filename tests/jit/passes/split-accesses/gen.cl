// A long is stored as two dwords, and a short as it is.
// RUN: %gen %s --print-after split-accesses | FileCheck %s

// CHECK-NOT: store i64
// CHECK: store i32
// CHECK: store i32
// CHECK: store i16
kernel void k(global long* p, global short* q, long n) {
  *p = n;
  *q = n;
}

// The store is made only if it lies within the extent that the host gives.
// RUN: %cpu %s --print-after check-bounds --options -cruller-check-bounds | FileCheck %s

// CHECK: define {{.*}} @k(ptr addrspace(1) {{.*}}, i32 {{.*}}, <2 x i64> [[EXTENT:%.*]])
// CHECK: [[SIZE:%.*]] = extractelement <2 x i64> [[EXTENT]], i64 1
// CHECK: icmp ugt i64 {{.*}}, [[SIZE]]
// CHECK: store i32 7
kernel void k(global int* p, int n) { p[n] = 7; }

// The scalar path has no fast packet.
// RUN: %cpu %s --print-after packets --options -cruller-scalar | FileCheck %s

// CHECK-NOT: @k.fast
// CHECK: "cruller-role"="general"
kernel void k(global int* p) { p[get_global_id(0)] = 1; }

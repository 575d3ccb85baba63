// The entry waits for the grid ahead, and so takes nothing as invariant.
// RUN: %ptx --target sm_90 %s --print-after early-start | FileCheck %s

// CHECK: griddepcontrol.wait
// CHECK-NOT: !invariant.load
kernel void k(global int* in, global int* out) { out[get_global_id(0)] = in[get_global_id(0)]; }

// With AVX2 the stack is aligned for spills.
// RUN: %cpu %s --print-after suit-code-generator | FileCheck %s

// CHECK: alignstack=32
kernel void k(global int* p) { p[get_global_id(0)] = 1; }

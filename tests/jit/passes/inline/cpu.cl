// The program's own functions are inlined whatever they ask. The library's slow paths are not.
// RUN: %cpu %s --print-after inline | FileCheck %s

// CHECK-NOT: @twice
// CHECK: call {{.*}}fma_in_software
__attribute__((noinline)) double twice(double x) { return 2 * x; }
kernel void k(global double* p) { *p = fma(twice(*p), p[1], p[2]); }

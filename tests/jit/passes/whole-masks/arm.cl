// A loop's mask is tested by its greatest word. The sign of a number is no mask.
// RUN: %arm %s --print-after whole-masks | FileCheck %s
// RUN: %arm %s --print-after whole-masks --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: vector.reduce.umax
// NEAR: select <{{[0-9]+}} x i1>
kernel void k(global float* p, global const int* signs) {
  float x = p[get_global_id(0)];
#ifdef NEAR
  x = signs[get_global_id(0)] < 0 ? x : x * x;
#else
  while (x < 4) x = x * x + 1;
#endif
  p[get_global_id(0)] = x;
}

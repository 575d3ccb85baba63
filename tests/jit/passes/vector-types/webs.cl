// Vectors that never meet are chosen for apart.
// RUN: %cpu %s --print-after vector-types | FileCheck %s

// CHECK-DAG: fmul <4 x float>
// CHECK-DAG: fdiv float
kernel void k(global float4* a, global float4* b, global float* out) {
  const int x = get_global_id(0);
  const float4 v = a[x] / a[x + 1];
  out[x] = v.x + v.y + v.z + v.w;
  b[x] *= b[x + 1];
}

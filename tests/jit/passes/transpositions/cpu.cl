// Of a transposition's two accesses, only the one that crosses rows is marked.
// RUN: %cpu %s --print-after transpositions | FileCheck %s

// CHECK: define void @k.fast(
// CHECK: load i32, ptr addrspace(1) {{[^!]*(!tbaa ![0-9]+)?$}}
// CHECK: store i32 {{.*}} !cruller.transposing
kernel void k(global int* in, global int* out, int pitch) {
  const int x = get_global_id(0), y = get_global_id(1);
  out[x * pitch + y] = in[y * pitch + x];
}

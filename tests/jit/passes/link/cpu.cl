// The library gives only the overload that is called, and nothing that the back end implements.
// RUN: %cpu %s --print-after link | FileCheck %s

// CHECK-NOT: _Z3minjj
// CHECK-DAG: define {{.*}} @_Z3minii
// CHECK-DAG: declare {{.*}} @_Z13get_global_idj
// CHECK-NOT: _Z3minjj
kernel void k(global int* p) { *p = min(*p, (int)get_global_id(0)); }

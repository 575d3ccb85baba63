// A constant moves to global memory. Local memory stays.
// RUN: %ptx %s --print-after generic-spaces | FileCheck %s

// CHECK: = internal addrspace(1) constant
// CHECK: store i32 {{.*}}, ptr addrspace(3)
constant int table[] = {1, 2, 3};
kernel void k(local int* p) { p[0] = table[p[1]]; }

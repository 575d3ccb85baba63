// RUN: %arm %s --print-after saturations | FileCheck %s
// RUN: %arm %s --emit asm | FileCheck %s --check-prefix=CODE

// CHECK: llvm.uadd.sat.v16i8
// CODE: uqadd
kernel void k(global uchar* p, global const uchar* q) {
  p[get_global_id(0)] = add_sat(p[get_global_id(0)], q[get_global_id(0)]);
}

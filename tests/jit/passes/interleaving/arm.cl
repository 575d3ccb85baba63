// Three bytes for each lane come apart as they are loaded, and four go together as they are stored.
// RUN: %arm %s --print-after interleaving | FileCheck %s
// A lane's eight words are too many.
// RUN: %arm %s --print-after interleaving --options -DNEAR | FileCheck %s --check-prefix=NEAR
// RUN: %arm %s --emit asm | FileCheck %s --check-prefix=CODE

// CHECK-DAG: neon.ld3.v16i8
// CHECK-DAG: neon.st4.v16i8
// NEAR-NOT: neon.ld
// CODE-DAG: ld3
// CODE-DAG: st4
#ifdef NEAR
kernel void k(global const int8* in, global int* out) { out[get_global_id(0)] = in[get_global_id(0)].s5; }
#else
kernel void k(global const uchar* in, global uchar4* out) {
  out[get_global_id(0)] = (uchar4)(vload3(get_global_id(0), in).zyx, 255);
}
#endif

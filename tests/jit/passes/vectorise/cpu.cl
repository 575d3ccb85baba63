// An index that may have wrapped is contiguous only if its low 32 bits say so.
// RUN: %cpu %s --print-after vectorise | FileCheck %s
// RUN: %cpu %s --print-after vectorise --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.packet(
// CHECK-NOT: llvm.masked.gather
// CHECK: load <8 x i8>
// NEAR: define void @k.packet(
// NEAR: llvm.masked.gather
#include "either.h"
kernel void k(global uchar* in, global uchar* out, uint start, long bias) {
  const uint x = get_global_id(0);
  out[x] = in[EITHER(start + x + bias, ((start + x * 256) + bias) >> 8)];
}

// A run of bytes is read as words. Two bytes are not worth it.
// RUN: %ptx %s --print-after byte-runs | FileCheck %s
// RUN: %ptx %s --print-after byte-runs --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: call i32 @llvm.fshr.i32
// NEAR-NOT: llvm.fshr
#include "either.h"
kernel void k(global uchar* in, global int* out) {
  int product = 1;
  for (int i = 0; i < EITHER(8, 2); ++i) product *= in[get_local_id(0) + i];
  *out = product;
}

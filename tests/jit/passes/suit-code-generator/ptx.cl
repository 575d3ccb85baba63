// Sixteen bytes that may not be aligned are loaded as words.
// RUN: %ptx %s --print-after suit-code-generator | FileCheck %s
// RUN: %ptx %s --print-after suit-code-generator --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: load volatile <4 x i32>
// NEAR: load volatile <16 x i8>
#include "either.h"
typedef uchar16 __attribute__((aligned(EITHER(1, 16)))) Bytes;
kernel void k(global uchar* in, global uchar16* out, int n) { *out = *(volatile global Bytes*)(in + n); }

// A long copy is a loop, and a short one is not.
// RUN: %gen %s --print-after expand-transfers | FileCheck %s
// RUN: %gen %s --print-after expand-transfers --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK-NOT: call void @llvm.memcpy
// CHECK: phi i32
// NEAR-NOT: {{call void @llvm.memcpy|phi i32}}
#include "either.h"
typedef struct { int at[EITHER(100, 8)]; } Block;
kernel void k(global Block* p) { p[0] = p[1]; }

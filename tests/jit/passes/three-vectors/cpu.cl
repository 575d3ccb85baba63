// Pixels that follow one another are loaded and stored whole. Every other one is not.
// RUN: %cpu %s --print-after three-vectors | FileCheck %s
// RUN: %cpu %s --print-after three-vectors --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK-COUNT-2: load <3 x i8>
// CHECK: store <3 x i8>
// NEAR-NOT: {{load|store}} <3 x i8>
#include "either.h"
kernel void k(global uchar* a, global uchar* b, global uchar* out) {
  const int x = get_global_id(0);
  vstore3(min(vload3(x * EITHER(1, 2), a), vload3(x, b)), x, out);
}

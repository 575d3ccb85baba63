// A pointer carries its space in its top bits only if that cannot be seen otherwise.
// RUN: %cpu %s --print-after space-queries | FileCheck %s
// RUN: %cpu %s --print-after space-queries --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK-NOT: call {{.*}}@__to_local
// CHECK: lshr i64 {{.*}}, 62
// NEAR-NOT: {{call .*@__to_local|lshr i64}}
#include "either.h"
kernel void k(global int* p, local int* shared) {
  int* either = EITHER(p[1] ? (int*)p : (int*)shared, shared);
  p[0] = to_local(either) != 0;
}

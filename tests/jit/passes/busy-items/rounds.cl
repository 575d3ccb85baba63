// Work for all does not count in a round that is known not to reach it. It does if that depends on data.
// RUN: %cpu %s --print-after busy-items | FileCheck %s
// RUN: %cpu %s --print-after busy-items --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define i32 @k.busy(
// CHECK: select i1 %{{.*}}, i64 2147483647, i64 0
// NEAR-NOT: @k.busy
#include "either.h"
kernel void k(global int* p, uint span) {
  const uint me = get_local_id(0);
  if (me < span) p[me] += p[me + span];
  if (EITHER(span, p[777]) == 1) p[me + 999] = 0;
}

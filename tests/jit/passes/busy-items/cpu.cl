// Only the first work-items of a row are needed, unless the rest have an effect too.
// RUN: %cpu %s --print-after busy-items | FileCheck %s
// RUN: %cpu %s --print-after busy-items --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define i32 @k.busy(
// NEAR-NOT: @k.busy
#include "either.h"
kernel void k(global int* p, uint span) {
  const uint me = get_local_id(0);
  if (me < span) p[me] += p[me + span];
  EITHER(, p[me + 999] = 0);
}

// Neighbours that are a pitch apart cross rows.
// RUN: %cpu %s --print-after rows | FileCheck %s
// RUN: %cpu %s --print-after rows --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: "cruller-crosses-rows"="1"
// NEAR-NOT: cruller-crosses-rows
#include "either.h"
kernel void k(global int* p, int pitch) {
  const int x = get_global_id(0), y = get_global_id(1);
  p[EITHER(x * pitch + y, y * pitch + x)] = 1;
}

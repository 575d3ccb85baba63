// A kernel whose work-items cannot tell their x is turned, whatever its group. One that scans them is not.
// RUN: %cpu %s --print-after column-groups | FileCheck %s
// RUN: %cpu %s --print-after column-groups --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: "cruller-turned"="1"
// NEAR-NOT: cruller-turned
#include "either.h"
kernel void k(global int* p) {
  p[get_group_id(0) + get_local_id(1) * 99] = EITHER(1, work_group_scan_inclusive_add(1));
}

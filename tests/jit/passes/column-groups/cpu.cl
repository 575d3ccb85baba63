// A group of one column runs as a row. A wider one stays.
// RUN: %cpu %s --print-after column-groups | FileCheck %s
// RUN: %cpu %s --print-after column-groups --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: %local_id.x to i64
// CHECK: "cruller-turned"="1"
// NEAR-NOT: cruller-turned
#include "either.h"
__attribute__((reqd_work_group_size(EITHER(1, 8), 32, 1))) kernel void k(global int* p) { p[get_local_id(1)] = 1; }

// A group of one work-item runs as scalar code.
// RUN: %cpu %s --print-after survey | FileCheck %s
// RUN: %cpu %s --print-after survey --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: "cruller-scalar"="1"
// NEAR: "cruller-scalar"="0"
#include "either.h"
__attribute__((reqd_work_group_size(EITHER(1, 2), 1, 1))) kernel void k(global int* p) { p[get_group_id(0)] = 1; }

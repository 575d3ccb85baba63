// A kernel runs by sub-groups if it asks for its place in one, and not for their size alone.
// RUN: %cpu %s --print-after sub-groups | FileCheck %s
// RUN: %cpu %s --print-after sub-groups --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: "cruller-has-sub-groups"="1"
// NEAR-NOT: cruller-has-sub-groups
#include "either.h"
kernel void k(global int* p) { *p = EITHER(get_sub_group_local_id(), get_max_sub_group_size()); }

// A kernel is marked if it reaches a function of sub-groups, through however many others.
// RUN: %gen %s --print-after sub-group-users | FileCheck %s
// RUN: %gen %s --print-after sub-group-users --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: "cruller-calls-sub-groups"
// NEAR-NOT: cruller-calls-sub-groups
#include "either.h"
uint place() { return EITHER(get_sub_group_local_id(), get_local_id(0)); }
kernel void k(global uint* p) { *p = place(); }

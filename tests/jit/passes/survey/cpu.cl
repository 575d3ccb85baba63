// A kernel ignores groups unless it asks about them.
// RUN: %cpu %s --print-after survey | FileCheck %s
// RUN: %cpu %s --print-after survey --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: "cruller-ignores-groups"="1"
// NEAR: "cruller-ignores-groups"="0"
#include "either.h"
kernel void k(global int* p) { p[get_global_id(0)] = EITHER(1, get_local_id(0)); }

// A short kernel gets a version with several work-items to a thread, unless it knows its group.
// RUN: %ptx %s --print-after versions | FileCheck %s
// RUN: %ptx %s --print-after versions --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.apart(
// NEAR-NOT: @k.apart
#include "either.h"
kernel void k(global int* in, global int* out) { out[get_global_id(0)] = in[EITHER(get_global_id, get_local_id)(0)]; }

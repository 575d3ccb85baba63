// A required size is a constant, and a hint is not.
// RUN: %gen %s --print-after launch-facts | FileCheck %s
// RUN: %gen %s --print-after launch-facts --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: zext i32 48 to i64
// NEAR-NOT: zext i32 48
#include "either.h"
__attribute__((EITHER(reqd_work_group_size, work_group_size_hint)(48, 1, 1))) kernel void k(global ulong* p) {
  *p = get_enqueued_local_size(0);
}

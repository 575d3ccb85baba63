// An atomic that releases has a fence before it, and a relaxed one has none.
// RUN: %gen %s --print-after fence-atomics | FileCheck %s
// RUN: %gen %s --print-after fence-atomics --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: fence seq_cst
// CHECK-NEXT: atomicrmw
// NEAR-NOT: fence seq_cst
#include "either.h"
kernel void k(global int* p) { __atomic_fetch_add(p, 1, EITHER(__ATOMIC_RELEASE, __ATOMIC_RELAXED)); }

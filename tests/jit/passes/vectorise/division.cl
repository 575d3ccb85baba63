// A divisor that all lanes share is made a factor. Others take a division of doubles.
// RUN: %cpu %s --print-after vectorise | FileCheck %s
// RUN: %cpu %s --print-after vectorise --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.fast
// CHECK-NOT: fdiv <
// CHECK: mul <{{.*}} x i64>
// NEAR: fdiv <{{.*}} x double>
#include "either.h"
kernel void k(global int* p, int n) { p[get_global_id(0)] /= EITHER(n, p[get_global_id(0) + 1]); }

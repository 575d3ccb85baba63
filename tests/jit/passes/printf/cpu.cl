// A string that is chosen at run time is found by its address. A literal needs no search.
// RUN: %cpu %s --print-after printf | FileCheck %s
// RUN: %cpu %s --print-after printf --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: icmp ult i64 {{.*}}, 12
// CHECK: @__cruller_printf_reserve(i32 20)
// NEAR-NOT: icmp ult
// NEAR: @__cruller_printf_reserve(i32 16)
#include "either.h"
constant char days[3][4] = {"Mon", "Tue", "Wed"};
kernel void k(int n) { printf("%s\n", EITHER(days[n], "Sun")); }

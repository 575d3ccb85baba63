// A float may be out of an integer's range, in the library as in the program. The other way there is no such case.
// RUN: %cpu %s --print-after freeze-conversions | FileCheck %s
// RUN: %cpu %s --print-after freeze-conversions --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define {{.*}} @_Z11convert_intf
// CHECK: fptosi
// CHECK-NEXT: freeze
// NEAR-NOT: freeze
#include "either.h"
kernel void k(global int* p, global float* f) { EITHER(*p = convert_int(*f), *f = convert_float(*p)); }

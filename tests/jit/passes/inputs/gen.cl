// Arguments are read from the launch's inputs. A structure is copied, unless it is only read, and as a table.
// RUN: %gen %s --print-after inputs | FileCheck %s
// RUN: %gen %s --print-after inputs --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: alloca %struct.Taps
// CHECK-NOT: %p,
// NEAR: define
// NEAR-NOT: alloca
#include "either.h"
typedef struct { int at[4]; } Taps;
kernel void k(Taps taps, global int* p) {
  EITHER(taps.at[p[1]] = 1, );
  *p = taps.at[*p];
}

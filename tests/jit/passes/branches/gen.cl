// Where the EU has no `goto`, branches are nested by flags.
// RUN: %gen --target gen7 %s --print-after branches | FileCheck %s
// RUN: %gen --target gen7 %s --print-after branches --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: Flow
// NEAR-NOT: Flow
#include "either.h"
kernel void k(global int* p) {
  const int x = get_global_id(0);
  if (p[x] > 0) {
    p[x + 1] = 1;
  } else {
    EITHER(atomic_inc(p), );
  }
}

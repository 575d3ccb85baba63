// A search that must end within a few rounds is unrolled. One that may take many is not.
// RUN: %cpu %s --print-after bounded-loops | FileCheck %s
// RUN: %cpu %s --print-after bounded-loops --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: icmp ult i32 {{.*}}, 268435456
// NEAR-NOT: 268435456
#include "either.h"
kernel void k(global uint* p) {
  uint sample = p[get_global_id(0)], bit = EITHER(7, 31);
#pragma nounroll
  for (uint mask = 0x80000000; !(sample & mask) && bit > 0; mask >>= 1) --bit;
  p[get_global_id(0)] = bit;
}

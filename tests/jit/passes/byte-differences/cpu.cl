// The differences of bytes are summed by one instruction, and those of shorts are not.
// RUN: %cpu %s --print-after byte-differences | FileCheck %s
// RUN: %cpu %s --print-after byte-differences --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: call i64 @__cruller_byte_differences
// NEAR-NOT: __cruller_byte_differences
#include "either.h"
kernel void k(global EITHER(uchar, ushort) * a, global EITHER(uchar, ushort) * b, global int* out) {
  const int x = get_global_id(0);
  int sum = 0;
  for (int i = 0; i < 8; ++i) sum += abs_diff(a[x * 8 + i], b[x * 8 + i]);
  out[x] = sum;
}

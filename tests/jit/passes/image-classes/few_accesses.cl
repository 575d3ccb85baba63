// A kernel that reads two pixels gets a copy for the usual formats. For one that reads four, that would be too long.
// RUN: %cpu %s --print-after image-classes | FileCheck %s
// RUN: %cpu %s --print-after image-classes --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: define void @k.images3(
// NEAR-NOT: @k.images3(
#include "either.h"
kernel void k(read_only image2d_t a, read_only image2d_t b, write_only image2d_t out) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, read_imagef(a, at) + read_imagef(b, at) + EITHER(0, read_imagef(a, at / 2) * read_imagef(b, at / 2)));
}

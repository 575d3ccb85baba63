// Floats and integers are read by their own forms of the instruction.
// RUN: %ptx %s --print-after texture-reads | FileCheck %s
// RUN: %ptx %s --print-after texture-reads --options -DNEAR | FileCheck %s --check-prefix=NEAR

// CHECK: tex.2d.v4.f32.f32
// NEAR: tex.2d.v4.u32.f32
#include "either.h"
kernel void k(read_only image2d_t in, sampler_t sampler, global float* p) {
  *p = EITHER(read_imagef, read_imageui)(in, sampler, (float2)1).x;
}

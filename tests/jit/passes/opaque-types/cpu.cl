// Images and samplers become pointers, and other parameters stay.
// RUN: %cpu %s --print-after opaque-types | FileCheck %s

// CHECK: define {{.*}} @k(ptr addrspace(1) %0, ptr addrspace(2) %1, i64 noundef %2)
kernel void k(read_only image2d_t image, sampler_t sampler, ulong size) {}

// A region gets a fast packet beside its general one.
// RUN: %cpu %s --print-after packets | FileCheck %s

// CHECK: define void @k(
// CHECK: define void @k.fast(
// CHECK: "cruller-role"="general"
// CHECK: "cruller-role"="fast"
kernel void k(global int* p) { p[get_global_id(0)] = 1; }

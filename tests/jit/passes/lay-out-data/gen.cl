// Constants get places in the program's data, and local variables do not.
// RUN: %gen %s --print-after lay-out-data | FileCheck %s

// CHECK: @first = {{.*}} #[[FIRST:[0-9]+]]
// CHECK: @k.shared = {{.*}} align 4{{$}}
// CHECK: attributes #[[FIRST]] = { "cruller-offset"="0" }
constant int first[] = {1, 2, 3};
kernel void k(global int* p) {
  local int shared[4];
  shared[p[1]] = first[*p];
  *p = shared[2];
}

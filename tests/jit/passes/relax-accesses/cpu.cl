// One thread runs a group, so only global memory needs atomics.
// RUN: %cpu %s --print-after relax-accesses | FileCheck %s

// CHECK-NOT: atomicrmw {{.*}} addrspace(3)
// CHECK: atomicrmw xchg ptr addrspace(1)
// CHECK-NOT: atomicrmw {{.*}} addrspace(3)
kernel void k(global int* p, local int* shared) { atomic_xchg(p, atomic_xchg(shared, 1)); }

// Global and local memory get scopes of their own.
// RUN: %cpu %s --print-after separate-spaces | FileCheck %s

// CHECK: define dso_local void @cruller.entry.k(
// CHECK: load i32, ptr addrspace(3) {{.*}} !alias.scope
// CHECK: store i32 {{.*}} ptr addrspace(1) {{.*}} !alias.scope
kernel void k(global int* p, local int* shared) { *p = *shared; }

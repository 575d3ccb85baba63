// The literal loses the function's address, but the call keeps it.
// RUN: %cpu %s --print-after blocks --options -cl-std=CL2.0 | FileCheck %s

// CHECK-NOT: ptr @__k_block_invoke to
// CHECK: call spir_func i32 @__k_block_invoke(
kernel void k(global int* p, int n) {
  int (^add)(int) = ^(int a) { return a + n; };
  *p = add(*p);
}

// The block gets a kernel that a host could launch, and the call becomes a request.
// RUN: %cpu %s --print-after device-enqueue --options -cl-std=CL2.0 | FileCheck %s

// CHECK: call i32 @__cruller_enqueue(
// CHECK: define spir_kernel void @__cruller_block_1(ptr addrspace(1)
kernel void k(global int* p) {
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(4), ^{ *p = 1; });
}

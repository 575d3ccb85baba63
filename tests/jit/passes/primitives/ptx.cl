// A barrier becomes LLVM's intrinsic.
// RUN: %ptx %s --print-after primitives | FileCheck %s

// CHECK-NOT: call void @_Z7barrierj
// CHECK: call void @llvm.nvvm.barrier0
kernel void k() { barrier(CLK_LOCAL_MEM_FENCE); }

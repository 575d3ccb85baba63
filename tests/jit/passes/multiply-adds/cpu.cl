// A multiply-add becomes what the device does, unless the maths is relaxed.
// RUN: %cpu %s --print-after multiply-adds | FileCheck %s --check-prefix=FUSED
// RUN: %gen %s --print-after multiply-adds | FileCheck %s --check-prefix=FUSED
// RUN: %cpu %s --target x86-64-v2 --print-after multiply-adds | FileCheck %s --check-prefix=SPLIT
// RUN: %cpu %s --print-after multiply-adds --options -cl-fast-relaxed-math | FileCheck %s --check-prefix=NEAR

// FUSED: call float @llvm.fma.f32
// SPLIT: [[PRODUCT:%.*]] = fmul float
// SPLIT: fadd float [[PRODUCT]]
// NEAR-NOT: @llvm.fma.f32
kernel void k(global float* p, float a, float b) { *p = *p * a + b; }

// Each target gets its own instructions, and none that it lacks.
// RUN: %cpu %s --emit asm | FileCheck %s --check-prefix=AVX2
// RUN: %cpu --target x86-64-v2 %s --emit asm | FileCheck %s --check-prefix=SSE --implicit-check-not=ymm
// RUN: %gen %s --emit asm | FileCheck %s --check-prefix=GEN
// RUN: %ptx %s --emit asm | FileCheck %s --check-prefix=PTX

// AVX2: vmulps {{.*}}%ymm
// SSE: mulps {{.*}}%xmm
// GEN: mul
// PTX: .target sm_80
// PTX: mul{{(.rn)?}}.f32
kernel void k(global float* p, float gain) { p[get_global_id(0)] *= gain; }

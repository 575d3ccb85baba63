// ARMv8.0 gets nothing of ARMv8.2's, and both look bytes up in registers.
// RUN: %arm %s --emit asm | FileCheck %s --check-prefixes=CHECK,OLD --implicit-check-not=ldadd
// RUN: %arm --target aarch64-v8.2 %s --emit asm | FileCheck %s --check-prefixes=CHECK,NEW
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// CHECK-LABEL: cruller.entry.halves:
// OLD: fmul {{.*}}.4s
// NEW: fmul {{.*}}.8h
kernel void halves(global half* p, global const half* q) { p[get_global_id(0)] = p[get_global_id(0)] * q[get_global_id(0)] * q[0]; }

// CHECK-LABEL: cruller.entry.count:
// OLD: ldxr
// NEW: ldadd
kernel void count(global int* p, global int* out) { out[get_global_id(0)] = atomic_inc(&p[get_global_id(0)]); }

// CHECK-LABEL: cruller.entry.curve:
// CHECK: tbx
kernel void curve(global uchar* p, constant uchar* table) { p[get_global_id(0)] = table[p[get_global_id(0)]]; }

// Only a fence for global memory concerns other cores.
// CHECK-LABEL: cruller.entry.local_fence:
// CHECK-NOT: dmb
// CHECK-LABEL: cruller.entry.global_fence:
// CHECK: dmb ish
kernel void local_fence(global int* p) { p[0] = 1, mem_fence(CLK_LOCAL_MEM_FENCE), p[1] = 1; }
kernel void global_fence(global int* p) { p[0] = 1, mem_fence(CLK_GLOBAL_MEM_FENCE), p[1] = 1; }

// A byte times a short weight is exact in a float, and times a long one its sum is exact in a double. Any other float
// needs rounding to odd. A processor with the instruction keeps it.
// DEFINE: %{old} = cruller-compiler --target x86-64-v2 %{more} %s --print-after software-fma
// RUN: %{old} --options '-DA=bytes[x] -DB=0.375f' | FileCheck %s --implicit-check-not=double
// RUN: %{old} --options '-DA=bytes[x] -DB=weights[x&3]' | FileCheck %s --implicit-check-not=double
// RUN: %{old} --options '-DA=bytes[x] -DB=0.3f' | FileCheck %s --check-prefix=DOUBLE --implicit-check-not=select
// RUN: %{old} --options '-DA=bytes[x] -DB=1e-20f' | FileCheck %s --check-prefix=ODD
// RUN: %{old} --options '-DA=out[x] -DB=0.375f' | FileCheck %s --check-prefix=ODD
// RUN: %cpu %s --print-after software-fma --options '-DA=bytes[x] -DB=0.375f' | FileCheck %s --check-prefix=NEAR

// CHECK: fmul float
// CHECK-NEXT: fadd float
// DOUBLE: fmul double
// DOUBLE-NEXT: fadd double
// ODD: or i64 %{{.*}}, 1
// NEAR: call float @llvm.fma.f32
constant float weights[] = {1, 0.75f, 0.03125f, 0};
kernel void k(global uchar* bytes, global float* out) {
  const int x = get_global_id(0);
  out[x] = fma((float)A, B, 0.5f);
}

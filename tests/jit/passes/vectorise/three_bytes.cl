// Three bytes are gathered with one load of four.
// RUN: %cpu %s --print-after vectorise | FileCheck %s

// CHECK: define void @k.fast
// CHECK: load i32, ptr addrspace(1) {{.*}}, align 1
// CHECK-NOT: load i8
// CHECK: ret void
kernel void k(global const uchar* in, global int* out) {
  const int x = get_global_id(0);
  const int3 pixel = convert_int3(vload3(out[x], in));
  out[x] = pixel.x * pixel.y + pixel.z;
}

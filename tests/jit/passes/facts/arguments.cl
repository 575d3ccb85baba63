// What the facts name becomes a constant or an attribute, and the rest stays.
// RUN: %cpu %s --print-after llvm-simplify --options -cruller-variant=k,n=-7,pair+4=9,pace+4=5,.global1=1080,.apart,.aligned | FileCheck %s
// RUN: %cpu %s --print-after llvm-simplify --options -cruller-variant=k,.global0=1920 | FileCheck %s --check-prefix=NEAR

// CHECK: define {{.*}} noalias align 64 %p
// CHECK: store volatile i32 -7
// CHECK: store volatile i32 %
// CHECK: store volatile i32 9
// CHECK: store volatile i32 %
// CHECK: store volatile i32 5
// CHECK: store volatile i32 1080
// NEAR-NOT: noalias {{[^,]*}}%p,
// NEAR-COUNT-6: store volatile i32 %
typedef struct { int frame, step; } Pace;
kernel void k(global volatile int* p, int n, int2 pair, Pace pace) {
  *p = n;
  *p = pair.x;
  *p = pair.y;
  *p = pace.frame;
  *p = pace.step;
  *p = get_global_size(1);
}

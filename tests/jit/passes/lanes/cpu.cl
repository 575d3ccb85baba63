// The x id is spread over the lanes, and y is not. The general packet has 8, and a short fast one 32.
// RUN: %cpu %s --print-after lanes | FileCheck %s

// CHECK: define void @k(
// CHECK: [[LANE:%.*]] = call {{.*}}__cruller_lane{{.*}}(<8 x i32>
// CHECK: add nuw nsw i32 %global_id.x, [[LANE]]
// CHECK-NOT: add nuw nsw i32 %global_id.y
// CHECK: define void @k.fast(
// CHECK: __cruller_lane{{.*}}(<32 x i32>
kernel void k(global int* p) { p[get_global_id(0)] = get_global_id(1); }

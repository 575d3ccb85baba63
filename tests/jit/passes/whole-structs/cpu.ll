; A struct is loaded and stored field by field, each with the alignment that its offset leaves. A large array is not.
; RUN: %cpu %s --run-pass whole-structs | FileCheck %s

; CHECK-LABEL: @small(
; CHECK: load i32, {{.*}} align 8
; CHECK: load i8, {{.*}} align 4
; CHECK: load i8, {{.*}} align 1
; CHECK-NOT: store {
; CHECK: store i32 7,
; CHECK: store i8 9,
define void @small(ptr %from, ptr %to) {
  %whole = load { i32, [2 x i8] }, ptr %from, align 8
  store { i32, [2 x i8] } %whole, ptr %to, align 8
  store { i32, i8 } { i32 7, i8 9 }, ptr %from, align 8
  ret void
}

; CHECK-LABEL: @large(
; CHECK-NEXT: store [65 x i32] zeroinitializer
define void @large(ptr %to) {
  store [65 x i32] zeroinitializer, ptr %to
  ret void
}

; A pair that passes through a phi is taken apart first. One that is used where it is made stays so.
; RUN: %cpu %s --run-pass split-pairs | FileCheck %s

; CHECK-LABEL: @through_phi(
; CHECK-NOT: phi {
; CHECK: phi i32
define i32 @through_phi(ptr %p, i1 %again) "cruller-role"="item" {
start:
  %first = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  br i1 %again, label %retry, label %done
retry:
  %second = cmpxchg ptr %p, i32 1, i32 2 monotonic monotonic
  br label %done
done:
  %pair = phi { i32, i1 } [ %first, %start ], [ %second, %retry ]
  %old = extractvalue { i32, i1 } %pair, 0
  ret i32 %old
}

; CHECK-LABEL: @at_once(
; CHECK-NEXT: cmpxchg
; CHECK-NEXT: extractvalue
; CHECK-NEXT: ret
define i32 @at_once(ptr %p) "cruller-role"="item" {
  %pair = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic
  %old = extractvalue { i32, i1 } %pair, 0
  ret i32 %old
}

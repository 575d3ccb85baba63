; One flag's choice between masks becomes a choice for each lane. A choice between numbers stays.
; RUN: %cpu %s --run-pass suit-code-generator | FileCheck %s

; CHECK: select <4 x i1> {{.*}}, <4 x i1> %a, <4 x i1> %b
define <4 x i1> @masks(i1 %flag, <4 x i1> %a, <4 x i1> %b) {
  %chosen = select i1 %flag, <4 x i1> %a, <4 x i1> %b
  ret <4 x i1> %chosen
}

; CHECK: select i1 %flag, <4 x i32>
define <4 x i32> @numbers(i1 %flag, <4 x i32> %a, <4 x i32> %b) {
  %chosen = select i1 %flag, <4 x i32> %a, <4 x i32> %b
  ret <4 x i32> %chosen
}

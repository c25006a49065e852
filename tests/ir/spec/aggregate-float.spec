; If a transition overflows, the server runs it and those after it, but not those already done.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (float_extreme keep=greatest precision=float8 (as_float precision=float8 (column slot=outer attno=1))))
    (transition number=1
      (float_sum precision=float8 (as_float precision=float8 (column slot=outer attno=1))))
    (transition number=2
      (float_average (as_float precision=float8 (column slot=outer attno=1))))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call {{.*}}@float_extreme_advance(
; CHECK: store i32 1, ptr %failed.addr
; CHECK: [[SUM:%.+]] = call i1 @float_sum_advance(
; CHECK-NEXT: br i1 [[SUM]], label %{{.+}}, label %transitions.finish
; CHECK: store i32 2, ptr %failed.addr
; CHECK: [[AVERAGE:%.+]] = call i1 @float_average_advance(
; CHECK-NEXT: br i1 [[AVERAGE]], label %{{.+}}, label %transitions.finish
; CHECK: {{^}}transitions.finish:
; CHECK-NEXT: [[FIRST:%.+]] = load i32, ptr %failed.addr
; CHECK-NEXT: call void @finish_transitions(ptr %frame, ptr %groups, i32 [[FIRST]])

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT: fadd double

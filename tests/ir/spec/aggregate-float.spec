; A transition that overflows hands back itself and those after it, but not those already done.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=return
    (transition number=0
      (float_extreme keep=greatest precision=float8 (as_float precision=float8 (column slot=outer attno=1))))
    (transition number=1
      (float_sum precision=float8 (as_float precision=float8 (column slot=outer attno=1))))
    (transition number=2
      (float_average (as_float precision=float8 (column slot=outer attno=1))))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call {{.*}}@float_extreme_advance(
; CHECK: [[SUM:%.+]] = call i1 @float_sum_advance(
; CHECK-NEXT: br i1 [[SUM]], label %{{.+}}, label %hand.back.from1
; CHECK: [[AVERAGE:%.+]] = call i1 @float_average_advance(
; CHECK-NEXT: br i1 [[AVERAGE]], label %{{.+}}, label %hand.back.from2
; CHECK: {{^}}hand.back.from1:
; CHECK-NEXT: ret i32 4

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT: fadd double

; A hashed subplan is an IN list. The row goes back while the server has yet to build its table, and
; the value is not computed if that is empty.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE %{no-fmgr} %{in-place} --implicit-check-not=@Exec

(kernel kind=qual
  (input slot=scan format=deformed binding=0)
  (require
    (case
      (subplan_has_rows binding=1)
      (int_in_list binding=2 size=0
        (int_negate width=int4 (as_int width=int4 (column slot=scan attno=1))))
      (bool value=false))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: [[BUILT:%.+]] = call i1 @subplan_has_rows(
; CHECK-NEXT: br i1 [[BUILT]], label %{{.+}}, label %hand.back
; CHECK: br i1
; CHECK: call i1 @int_negate(
; CHECK: call {{.*}}@int_in_list(

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-DAG: mul i64
; OPT-DAG: @specjit_list_search(

; WHOLE: define

; Integer transitions update the server's states directly. A FILTER is a branch round one.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} --implicit-check-not=alloca

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (count (bool value=true)))
    (transition number=1
      (as_bool (column slot=outer attno=2))
      (int_sum (as_int width=int4 (column slot=outer attno=1))))
    (transition number=2
      (int_average (as_int width=int4 (column slot=outer attno=1))))
    (transition number=3
      (int_extreme keep=least width=int4 (as_int width=int4 (column slot=outer attno=1))))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call {{.*}}@count_advance(
; CHECK: {{^}}filter:
; CHECK: call {{.*}}@int_sum_advance(
; CHECK: {{^}}filter.done:
; CHECK: call {{.*}}@int_average_advance(
; CHECK: call {{.*}}@int_extreme_advance(

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT: add {{.*}}i64 %{{.+}}, 1{{$}}

; A division that CASE or COALESCE does not reach is not run, so it cannot hand the row back.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=projection
  (input slot=scan format=deformed binding=0)
  (assign attno=1 read_only=no
    (int_datum
      (case
        (as_bool (column slot=scan attno=1))
        (int_divide width=int4
          (as_int width=int4 (column slot=scan attno=2))
          (as_int width=int4 (column slot=scan attno=3)))
        (null type=int))))
  (assign attno=2 read_only=no
    (int_datum
      (coalesce
        (as_int width=int4 (column slot=scan attno=2))
        (int_divide width=int4
          (as_int width=int4 (column slot=scan attno=3))
          (as_int width=int4 (column slot=scan attno=2)))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK-NOT: @int_divide
; CHECK: {{^}}case.then:
; CHECK: call {{.*}}@int_divide(
; CHECK: {{^}}case.done:
; CHECK-NOT: @int_divide
; CHECK: {{^}}coalesce.next:
; CHECK: call {{.*}}@int_divide(

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-NOT: alloca
; OPT: ret i32

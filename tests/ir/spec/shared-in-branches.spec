; A value from one branch is not reused outside it. One from before the branch is reused in it.
; RUN: %{llvm} | FileCheck %s

(kernel kind=projection
  (input slot=scan format=deformed binding=0)
  (assign attno=1 read_only=no
    (int_datum
      (case
        (as_bool (column slot=scan attno=3))
        (int_multiply width=int8
          (as_int width=int8 (column slot=scan attno=1))
          (as_int width=int8 (column slot=scan attno=2)))
        (as_int width=int8 (column slot=scan attno=1)))))
  (assign attno=2 read_only=no
    (int_datum
      (int_multiply width=int8
        (as_int width=int8 (column slot=scan attno=1))
        (as_int width=int8 (column slot=scan attno=2)))))
  (assign attno=3 read_only=no
    (int_datum
      (int_add width=int8
        (int_negate width=int8 (as_int width=int8 (column slot=scan attno=1)))
        (case
          (as_bool (column slot=scan attno=3))
          (int_negate width=int8 (as_int width=int8 (column slot=scan attno=1)))
          (as_int width=int8 (column slot=scan attno=2)))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: {{^}}case.then:
; CHECK: call {{.*}}@int_multiply(
; CHECK: {{^}}case.done:
; CHECK: call {{.*}}@int_multiply(
; CHECK: call {{.*}}@int_negate(
; CHECK: {{^case.then[0-9]+}}:
; CHECK-NOT: call {{.*}}@int_negate(

; Equal subtrees are emitted once, within a statement and across statements.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=projection
  (input slot=scan format=deformed binding=0)
  (assign attno=1 read_only=no
    (int_datum
      (int_add width=int8
        (int_multiply width=int8
          (as_int width=int8 (column slot=scan attno=1))
          (as_int width=int8 (column slot=scan attno=2)))
        (int_multiply width=int8
          (as_int width=int8 (column slot=scan attno=1))
          (as_int width=int8 (column slot=scan attno=2))))))
  (assign attno=2 read_only=no
    (int_datum
      (int_multiply width=int8
        (as_int width=int8 (column slot=scan attno=1))
        (as_int width=int8 (column slot=scan attno=2))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call {{.*}}@int_multiply(
; CHECK-NOT: call {{.*}}@int_multiply(

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: call {{.*}}@llvm.smul.with.overflow
; OPT-NOT: call {{.*}}@llvm.smul.with.overflow

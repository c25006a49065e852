; Float arithmetic is inline, and is never fused or reassociated, which would change the answers.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE %{no-fmgr} \
; RUN:   --implicit-check-not='{{fmuladd|llvm.fma| (fast|contract|reassoc) }}'

(kernel kind=projection
  (input slot=scan format=deformed binding=0)
  (assign attno=1 read_only=no
    (float_datum precision=float8
      (float_add precision=float8
        (float_multiply precision=float8
          (as_float precision=float8 (column slot=scan attno=1))
          (as_float precision=float8 (column slot=scan attno=2)))
        (as_float precision=float8 (column slot=scan attno=2)))))
  (assign attno=2 read_only=no
    (float_datum precision=float8
      (float_divide precision=float8
        (float_subtract precision=float8
          (as_float precision=float8 (column slot=scan attno=1))
          (as_float precision=float8 (column slot=scan attno=2)))
        (as_float precision=float8 (column slot=scan attno=2)))))
  (assign attno=3 read_only=no
    (float_datum precision=float8
      (float_negate
        (float_abs (as_float precision=float8 (column slot=scan attno=1)))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call {{.*}}@as_float(
; CHECK: call {{.*}}@float_multiply(
; CHECK: call {{.*}}@float_add(
; CHECK: call {{.*}}@float_datum(
; CHECK: call {{.*}}@float_subtract(
; CHECK: call {{.*}}@float_divide(
; CHECK: call {{.*}}@float_abs(
; CHECK: call {{.*}}@float_negate(

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-DAG: fmul double
; OPT-DAG: fadd double
; OPT-DAG: fsub double
; OPT-DAG: fdiv double

; WHOLE: define

; Casts and comparisons of floats are instructions.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE %{no-fmgr}

(kernel kind=projection
  (input slot=scan format=deformed binding=0)
  (assign attno=1 read_only=no
    (float_datum precision=float8
      (int_to_float precision=float8 (as_int width=int8 (column slot=scan attno=1)))))
  (assign attno=2 read_only=no
    (int_datum
      (float_to_int width=int4 (as_float precision=float8 (column slot=scan attno=2)))))
  (assign attno=3 read_only=no
    (float_datum precision=float4
      (float_cast precision=float4 (as_float precision=float8 (column slot=scan attno=2)))))
  (assign attno=4 read_only=no
    (bool_datum
      (float_compare test=lt
        (as_float precision=float8 (column slot=scan attno=2))
        (as_float precision=float8 (column slot=scan attno=3))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call {{.*}}@int_to_float(
; CHECK: call {{.*}}@float_to_int(
; CHECK: call {{.*}}@float_cast(
; CHECK: call {{.*}}@float_compare(

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-DAG: sitofp i64
; OPT-DAG: fptosi double
; OPT-DAG: fptrunc double
; OPT-DAG: fcmp

; WHOLE: define

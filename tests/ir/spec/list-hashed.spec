; Long lists are tables that are built once they will pay. The probe calls no equality function.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE %{no-fmgr} --implicit-check-not=@palloc --implicit-check-not=@pg_detoast

(kernel kind=qual
  (input slot=scan format=deformed binding=0)
  (require
    (int_in_list binding=1 size=0 (as_int width=int8 (column slot=scan attno=1))))
  (require
    (float_in_list binding=2 size=0 (as_float precision=float8 (column slot=scan attno=2))))
  (require (bytes_in_list binding=3 size=0 of=text (column slot=scan attno=3)))
  (require (packed_in_list binding=4 (column slot=scan attno=4))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call {{.*}}@int_in_list(
; CHECK: call {{.*}}@float_in_list(
; CHECK: call {{.*}}@bytes_in_list(
; CHECK: call {{.*}}@packed_in_list(

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-DAG: @specjit_list_search(
; OPT-DAG: mul i64
; OPT-DAG: @specjit_list_has_long(
; OPT-DAG: @specjit_list_has_numeric(

; WHOLE: define

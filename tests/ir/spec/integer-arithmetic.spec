; Integer arithmetic is inline. On overflow the row goes back: a kernel raises no error itself.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE %{no-fmgr} --implicit-check-not=@err

(kernel kind=projection
  (input slot=scan format=deformed binding=0)
  (assign attno=1 read_only=no
    (int_datum
      (int_add width=int8
        (as_int width=int8 (column slot=scan attno=1))
        (as_int width=int8 (column slot=scan attno=2)))))
  (assign attno=2 read_only=no
    (int_datum
      (int_subtract width=int8
        (as_int width=int8 (column slot=scan attno=1))
        (as_int width=int8 (column slot=scan attno=2)))))
  (assign attno=3 read_only=no
    (int_datum
      (int_multiply width=int8
        (as_int width=int8 (column slot=scan attno=1))
        (as_int width=int8 (column slot=scan attno=2)))))
  (assign attno=4 read_only=no
    (int_datum
      (int_divide width=int8
        (as_int width=int8 (column slot=scan attno=1))
        (as_int width=int8 (column slot=scan attno=2)))))
  (assign attno=5 read_only=no
    (int_datum
      (int_modulo width=int8
        (as_int width=int8 (column slot=scan attno=2))
        (as_int width=int8 (column slot=scan attno=1)))))
  (assign attno=6 read_only=no
    (int_datum
      (int_abs width=int8
        (int_negate width=int8 (as_int width=int8 (column slot=scan attno=1))))))
  (assign attno=7 read_only=no
    (int_datum
      (int_bitwise with=xor
        (as_int width=int8 (column slot=scan attno=1))
        (as_int width=int8 (column slot=scan attno=2))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: [[OK:%.+]] = call i1 @int_add(
; CHECK-NEXT: br i1 [[OK]], label %after.int_add, label %hand.back
; CHECK: call {{.*}}@int_datum(
; CHECK: call {{.*}}@int_subtract(
; CHECK: call {{.*}}@int_multiply(
; CHECK: call {{.*}}@int_divide(
; CHECK: call {{.*}}@int_modulo(
; CHECK: call {{.*}}@int_negate(
; CHECK: call {{.*}}@int_abs(
; CHECK: call {{.*}}@int_bitwise(
; CHECK: {{^}}hand.back:
; CHECK-NEXT: store i32 2, ptr %status

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-DAG: @llvm.sadd.with.overflow.i64(
; OPT-DAG: @llvm.ssub.with.overflow.i64(
; OPT-DAG: @llvm.smul.with.overflow.i64(
; OPT-DAG: {{[su]div i64}}
; OPT-DAG: {{[su]rem i64}}

; WHOLE: define

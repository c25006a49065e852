; Beside an opaque call the row cannot go back, so a guard interprets only the subtree that failed.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=projection
  (input slot=scan format=deformed binding=0)
  (assign attno=1 read_only=no (call binding=1 strict=yes tracked=no repeatable=no (column slot=scan attno=1)))
  (assign attno=2 read_only=no
    (guard binding=2
      (int_datum
        (int_multiply width=int8
          (as_int width=int8 (column slot=scan attno=1))
          (as_int width=int8 (column slot=scan attno=2)))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call {{.*}}@call_function(
; CHECK: [[OK:%.+]] = call i1 @int_multiply(
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %guard.interpret
; CHECK: {{^}}guard.interpret:
; CHECK: call void @interpret_failed(ptr %frame, i64 %binding2,

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: call i64 @specjit_interpret(

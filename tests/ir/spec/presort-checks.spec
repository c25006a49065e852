; Before a Sort, whatever can fail is evaluated once, before any state changes.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='call i1 @int_negate('

(kernel kind=presort
  (input slot=outer format=deformed binding=0)
  (evaluate (int_negate width=int4 (as_int width=int4 (column slot=outer attno=1))))
  (aggregate fallback=rest
    (transition number=1 (count (bool value=true)))
    (transition number=0
      (int_sum (int_negate width=int4 (as_int width=int4 (column slot=outer attno=1))))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_presort(
; CHECK: [[OK:%.+]] = call i1 @int_negate(
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back
; CHECK: call void @count_advance(
; CHECK: call void @int_sum_advance(

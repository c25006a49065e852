; Before a Sort, whatever can fail is evaluated once, before any state changes.
; RUN: %{llvm} | FileCheck %s

(kernel kind=presort
  (input slot=outer format=deformed binding=0)
  (evaluate (int_negate width=int4 (as_int width=int4 (column slot=outer attno=3))))
  (aggregate fallback=return
    (group (group_key length=-1 (bpchar_trim (column slot=outer attno=1))))
    (transition number=1
      (distinct_words binding=1 member=int8 counts=yes (column slot=outer attno=2) (bool value=false)))
    (transition number=0
      (int_sum (int_negate width=int4 (as_int width=int4 (column slot=outer attno=3)))))))

; CHECK-LABEL: define {{.*}}@specjit_presort(
; CHECK: [[OK:%.+]] = call i1 @int_negate(
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back
; CHECK: call ptr @group_table(
; CHECK: call i64 @bpchar_trim(
; CHECK: call ptr @group_find(
; CHECK: call {{.*}}@distinct_words_advance(
; CHECK-NOT: call i1 @int_negate(
; CHECK: call {{.*}}@int_sum_advance(

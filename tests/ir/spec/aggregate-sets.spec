; With grouping sets, an argument is computed once and added to each set's state. If that fails, the
; library is told which set to go on from.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='{{hand\.back|call .*@(float_negate|float_sum_advance)\(}}'

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=2 length=8 align=8 byval=yes default=no))
  (find_group binding=1 count=1 sets=3 makes=yes
    (saved_hash binding=2)
    (kept length=8 align=8 byval=yes (column slot=scan attno=1)))
  (aggregate fallback=rest
    (transition number=0
      (float_sum precision=float8
        (float_negate (as_float precision=float8 (column slot=scan attno=2))))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: {{^}}sets.done:
; CHECK: [[VALUE:%.+]] = call double @float_negate(
; CHECK: {{^}}each.set:
; CHECK: [[STATES:%.+]] = call ptr @set_states(
; CHECK-NEXT: %resident = icmp ne ptr [[STATES]], null
; CHECK: [[OK:%.+]] = call i1 @float_sum_advance(ptr %{{.+}}, double [[VALUE]],
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %set.failed
; CHECK: [[MORE:%.+]] = icmp slt i32 %{{.+}}, 3
; CHECK-NEXT: br i1 [[MORE]], label %each.set, label %each.done
; CHECK: {{^}}set.failed:
; CHECK: call void @set_failed(
; CHECK-NEXT: br label %transitions.finish

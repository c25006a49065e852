; A failure hands the row back before "passed", and has it replayed after. The server then counts the
; row, so only the tallies of finished rows are reported, and with them how many of this row's matches
; the sink has had.
; RUN: %{llvm} | FileCheck %s

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (input slot=3 format=tuple binding=1
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (require (fail_at_intervals binding=3))
  (passed)
  (tally number=2)
  (probe binding=2 slot=3 matches=all yields=matched
    (key_hash_int (as_int width=int4 (column slot=scan attno=1)))
    (require
      (int_compare test=eq
        (as_int width=int4 (column slot=scan attno=1))
        (as_int width=int4 (column slot=3 attno=1)))))
  (evaluate (int_negate width=int4 (as_int width=int4 (column slot=3 attno=2))))
  (aggregate fallback=rest (transition number=0 (count (bool value=true))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: [[FIRST:%.+]] = call i1 @fail_at_intervals(
; CHECK-NEXT: br i1 [[FIRST]], label %{{.+}}, label %hand.back
; CHECK: store i64 {{%.+}}, ptr %tally2.addr
; CHECK: [[SECOND:%.+]] = call i1 @int_negate(
; CHECK-NEXT: br i1 [[SECOND]], label %{{.+}}, label %replay
; CHECK-NOT: ptr %committed2.addr
; CHECK: {{^}}row.next:
; CHECK: [[ROWS:%.+]] = load i64, ptr %tally2.addr
; CHECK-NEXT: store i64 [[ROWS]], ptr %committed2.addr
; CHECK: {{^}}replay:
; CHECK-NEXT: store i32 -2, ptr %status.addr
; CHECK-NEXT: br label %finish
; CHECK: {{^}}finish:
; CHECK: [[BEFORE:%.+]] = load i64, ptr %committed1.addr
; CHECK-NEXT: [[NOW:%.+]] = load i64, ptr %tally1.addr
; CHECK-NEXT: [[TAKEN:%.+]] = sub i64 [[NOW]], [[BEFORE]]
; CHECK-NEXT: call void @report_taken(ptr %frame, i64 [[TAKEN]])
; CHECK-NEXT: [[FINISHED:%.+]] = load i64, ptr %committed2.addr
; CHECK-NEXT: call void @tally_add(ptr %frame, i32 2, i64 [[FINISHED]])

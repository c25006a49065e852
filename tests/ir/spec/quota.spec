; A Limit drops the rows of its offset, and sends up any that its node must see. Only finished rows
; are added to the node's position, once, as the kernel returns.
; RUN: %{llvm} | FileCheck %s

(kernel kind=aggregate
  (input slot=scan format=page binding=1
    (attributes count=1 length=4 align=4 byval=yes default=no))
  (passed)
  (tally number=2)
  (quota binding=0 number=2)
  (aggregate fallback=rest (transition number=0 (count (bool value=true))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call i1 @quota_skips(i64 [[LIMIT:%.+]], i64 [[ROWS:%.+]])
; CHECK: {{^}}past.offset:
; CHECK-NEXT: [[ALLOWED:%.+]] = call i1 @quota_allows(i64 [[LIMIT]], i64 [[ROWS]])
; CHECK-NEXT: br i1 [[ALLOWED]], label %within.limit, label %send.up
; CHECK: {{^}}finish:
; CHECK: call void @quota_spend(
; CHECK-NOT: @quota_
; CHECK: ret i32

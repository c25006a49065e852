; A row is hashed once, and a tuple whose key differs sends the kernel on along the bucket. After the
; first match it takes the next row. Neither row is put in a slot.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=@probe_renew_memory --implicit-check-not=@report_taken
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(probe_|key_hash_|hash_bytes|hashint|ExecScanHashBucket|ExecStore|slot_)}}'

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (input slot=3 format=tuple binding=1
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (probe binding=2 slot=3 matches=first yields=matched
    (key_hash_int (as_int width=int4 (column slot=scan attno=1)))
    (require
      (int_compare test=eq
        (as_int width=int4 (column slot=scan attno=1))
        (as_int width=int4 (column slot=3 attno=1)))))
  (aggregate fallback=rest
    (transition number=0 (int_sum (as_int width=int4 (column slot=3 attno=2)))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: [[HASH:%.+]] = call i64 @key_hash_int(
; CHECK: label %probe, label %probe.exhausted
; CHECK: call ptr @probe_first(i64 %binding2, i64 [[HASH]])
; CHECK: {{^}}probe.next:
; CHECK: call ptr @probe_next(
; CHECK: label %probe.compare, label %probe.exhausted
; CHECK: call ptr @probe_enter(
; CHECK: call i1 @int_compare(
; CHECK: label %passed, label %probe.next
; CHECK: {{^}}probe.joined:
; CHECK: call void @int_sum_advance(
; CHECK: {{^}}transitions.done:
; CHECK-NEXT: br label %row.next

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT: call i32 @llvm.fshl.i32(

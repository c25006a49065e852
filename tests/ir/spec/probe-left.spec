; A row with no match, or with a NULL key, goes through the same body once, with an inner row of NULLs.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(probe_[a-z_]+\(|key_hash_|hash_bytes|hashint|ExecScanHashBucket|ExecStore|slot_)}}'

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (input slot=3 format=tuple binding=1
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (probe binding=2 slot=3 matches=all yields=both
    (key_hash_int (as_int width=int4 (column slot=scan attno=1)))
    (require
      (int_compare test=eq
        (as_int width=int4 (column slot=scan attno=1))
        (as_int width=int4 (column slot=3 attno=1)))))
  (aggregate fallback=rest
    (transition number=0 (int_sum (as_int width=int4 (column slot=3 attno=2)))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: label %probe, label %probe.exhausted
; CHECK: {{^}}probe.next:
; CHECK: label %probe.more, label %row.next
; CHECK: label %passed, label %probe.next
; CHECK: {{^}}passed:
; CHECK-NEXT: store i1 true, ptr %matched.addr
; CHECK-NEXT: br label %probe.joined
; CHECK: {{^}}probe.exhausted:
; CHECK-NEXT: load i1, ptr %matched.addr
; CHECK: label %probe.unmatched, label %row.next
; CHECK: call ptr @probe_enter_nothing(
; CHECK-NOT: br label
; CHECK: br label %probe.joined
; CHECK: {{^}}probe.joined:
; CHECK: call void @int_sum_advance(
; CHECK-NOT: call void @int_sum_advance(

; OPT-LABEL: define {{.*}}@specjit_aggregate(

; With every match wanted, the statements after a probe are the body of a loop inside the page's loop.
; The aggregate's state stays in a register through both.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(probe_|key_hash_|hash_bytes|hashint|ExecScanHashBucket|ExecStore|slot_|int_sum)}}'

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (input slot=3 format=tuple binding=1
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (probe binding=2 slot=3 matches=all yields=matched
    (key_hash_int (as_int width=int4 (column slot=scan attno=1)))
    (require
      (int_compare test=eq
        (as_int width=int4 (column slot=scan attno=1))
        (as_int width=int4 (column slot=3 attno=1)))))
  (aggregate fallback=rest
    (transition number=0 (int_sum (as_int width=int4 (column slot=3 attno=2)))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call void @int_sum_load(
; CHECK: {{^}}row.body:
; CHECK: call ptr @probe_first(
; CHECK: {{^}}probe.next:
; CHECK: call ptr @probe_next(
; CHECK: {{^}}probe.exhausted:
; CHECK: label %probe.unmatched, label %row.next
; CHECK: {{^}}probe.joined:
; CHECK-NOT: @int_sum_{{load|store}}(
; CHECK: call void @int_sum_advance(
; CHECK: {{^}}transitions.done:
; CHECK-NOT: br label
; CHECK: br label %probe.next
; CHECK: {{^}}finish:
; CHECK: call void @int_sum_store(

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT: call void @ProcessInterrupts(

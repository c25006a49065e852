; The first match rejects the row. Only a row that has none reaches the statements after the probe.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(probe_|key_hash_|hash_bytes|hashint|ExecScanHashBucket|ExecStore|slot_)}}'

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (input slot=3 format=tuple binding=1
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (probe binding=2 slot=3 matches=first yields=unmatched
    (key_hash_int (as_int width=int4 (column slot=scan attno=1)))
    (require
      (int_compare test=eq
        (as_int width=int4 (column slot=scan attno=1))
        (as_int width=int4 (column slot=3 attno=1)))))
  (aggregate fallback=rest (transition number=0 (count (bool value=true))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: label %passed, label %probe.next
; CHECK: {{^}}passed:
; CHECK-NOT: br label
; CHECK: br label %row.next
; CHECK: {{^}}probe.unmatched:
; CHECK-NOT: br label
; CHECK: br label %probe.joined
; CHECK: {{^}}probe.joined: ; preds = %probe.unmatched{{$}}
; CHECK: call void @count_advance(

; OPT-LABEL: define {{.*}}@specjit_aggregate(

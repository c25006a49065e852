; The second probe takes its key from the first one's match, with no row formed between them. When it
; has no more matches, the first goes on to its next.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=@form_ --implicit-check-not=@assign
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(probe_|key_hash_|hash_bytes|hashint|ExecScanHashBucket|ExecStore|slot_)}}'

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (input slot=3 format=tuple binding=1
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (input slot=4 format=tuple binding=2
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (probe binding=3 slot=3 matches=all yields=matched
    (key_hash_int (as_int width=int4 (column slot=scan attno=1)))
    (require
      (int_compare test=eq
        (as_int width=int4 (column slot=scan attno=1))
        (as_int width=int4 (column slot=3 attno=1)))))
  (probe binding=4 slot=4 matches=all yields=matched
    (key_hash_int (as_int width=int4 (column slot=3 attno=2)))
    (require
      (int_compare test=eq
        (as_int width=int4 (column slot=3 attno=2))
        (as_int width=int4 (column slot=4 attno=1)))))
  (aggregate fallback=rest
    (transition number=0 (int_sum (as_int width=int4 (column slot=4 attno=2)))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call ptr @probe_first(i64 %binding3,
; CHECK: {{^}}probe.joined:
; CHECK: [[COLUMN:%.+]] = load i64, ptr %match3.2.addr
; CHECK: [[KEY:%.+]] = call i64 @as_int(i64 [[COLUMN]],
; CHECK: [[HASH:%.+]] = call i64 @key_hash_int(i64 [[KEY]])
; CHECK: call ptr @probe_first(i64 %binding4, i64 [[HASH]])
; CHECK: {{^}}[[SECOND:probe.next[0-9]+]]:
; CHECK: label %probe.unmatched{{[0-9]+}}, label %probe.next{{$}}
; CHECK: call void @int_sum_advance(
; CHECK: {{^}}transitions.done:
; CHECK-NOT: br label
; CHECK: br label %[[SECOND]]

; OPT-LABEL: define {{.*}}@specjit_aggregate(

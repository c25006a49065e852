; A join filter is one more test in the bucket's loop. The tallies on either side of it are registers
; until the kernel returns, and give EXPLAIN the rows that it removed.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(probe_|key_hash_|hash_bytes|hashint|ExecScanHashBucket|ExecStore|slot_|tally_)}}'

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
        (as_int width=int4 (column slot=3 attno=1))))
    (tally number=2)
    (require
      (int_compare test=lt
        (as_int width=int4 (column slot=scan attno=2))
        (as_int width=int4 (column slot=3 attno=2))))
    (tally number=3))
  (aggregate fallback=rest (transition number=0 (count (bool value=true))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call i1 @int_compare({{.*}}, i32 0)
; CHECK: label %passed, label %probe.next
; CHECK: store i64 {{%.+}}, ptr %tally2.addr
; CHECK: call i1 @int_compare({{.*}}, i32 2)
; CHECK: label %passed{{[0-9]+}}, label %probe.next
; CHECK: store i64 {{%.+}}, ptr %tally3.addr
; CHECK: br label %probe.joined
; CHECK-NOT: @tally_add(
; CHECK: {{^}}finish:
; CHECK: call void @tally_add(ptr %frame, i32 2,
; CHECK: call void @tally_add(ptr %frame, i32 3,

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT-NOT: {{%(tally|committed).* = alloca}}

; An inner row is marked once it has passed the tests, so that the server can return the others.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(probe_|key_hash_|hash_bytes|hashint|ExecScanHashBucket|ExecStore|slot_|match_)}}'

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
    (evaluate (match_mark binding=2)))
  (aggregate fallback=rest (transition number=0 (count (bool value=true))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call i1 @int_compare(
; CHECK: label %passed, label %probe.next
; CHECK: {{^}}passed:
; CHECK: call i1 @match_mark(
; CHECK-NOT: br label
; CHECK: br label %probe.joined

; OPT-LABEL: define {{.*}}@specjit_aggregate(

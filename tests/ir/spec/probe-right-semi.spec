; A right semijoin's kernel stops at a row that has an unmarked match, and leaves the marking to the
; server.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=@match_mark
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(probe_|key_hash_|hash_bytes|hashint|ExecScanHashBucket|ExecStore|slot_|match_)}}'

(kernel kind=join
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (input slot=3 format=tuple binding=1
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (probe binding=2 slot=3 matches=first yields=matched
    (key_hash_int (as_int width=int4 (column slot=scan attno=1)))
    (require
      (int_compare test=eq
        (as_int width=int4 (column slot=scan attno=1))
        (as_int width=int4 (column slot=3 attno=1))))
    (require (match_is_unmarked binding=2))))

; CHECK-LABEL: define {{.*}}@specjit_join(
; CHECK: call i1 @int_compare(
; CHECK: call i1 @match_is_unmarked(
; CHECK: label %passed{{[0-9]+}}, label %probe.next
; CHECK: {{^}}probe.joined:
; CHECK-NEXT: br label %done

; OPT-LABEL: define {{.*}}@specjit_join(

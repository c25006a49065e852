; A joined row is returned only if it is the outer row's last, since the kernel cannot resume in a
; bucket. Any other is sent up. The columns come straight from the two tuples.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(probe_|key_hash_|hash_bytes|hashint|ExecScanHashBucket|ExecStore|slot_|match_|assign|flag|note_)}}'

(kernel kind=join
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (input slot=3 format=tuple binding=1
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (passed)
  (expect (flag binding=3))
  (evaluate (note_outer_row binding=2 (key_hash_int (as_int width=int4 (column slot=scan attno=1)))))
  (probe binding=2 slot=3 matches=all yields=matched
    (key_hash_int (as_int width=int4 (column slot=scan attno=1)))
    (require
      (int_compare test=eq
        (as_int width=int4 (column slot=scan attno=1))
        (as_int width=int4 (column slot=3 attno=1)))))
  (tally number=2)
  (expect (match_is_last binding=2))
  (assign attno=1 read_only=no (column slot=3 attno=2))
  (assign attno=2 read_only=no (column slot=scan attno=2))
  (consume emits=yes))

; CHECK-LABEL: define {{.*}}@specjit_join(
; CHECK: call i1 @flag(
; CHECK: label %as.expected, label %send.up
; CHECK: call i1 @note_outer_row(
; CHECK: {{^}}probe.joined:
; CHECK: call i1 @match_is_last(
; CHECK: label %as.expected{{[0-9]+}}, label %send.up
; CHECK-COUNT-2: call void @assign(
; CHECK: store i64 {{%.+}}, ptr %committed2.addr
; CHECK-NEXT: br label %done

; OPT-LABEL: define {{.*}}@specjit_join(

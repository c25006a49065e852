; A nested loop's outer row is read from its slot, and a match raises the join's flag. Neither calls.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(held_column|raise_flag|slot_getsomeattrs)}}'

(kernel kind=aggregate
  (input slot=scan format=page binding=2
    (attributes count=1 length=4 align=4 byval=yes default=no))
  (passed)
  (require
    (int_compare test=lt
      (as_int width=int4 (held_column binding=0 attno=3))
      (as_int width=int4 (column slot=scan attno=1))))
  (evaluate (raise_flag binding=1))
  (aggregate fallback=rest (transition number=0 (count (bool value=true))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call void @held_column(i64 %{{.+}}, i32 3,
; CHECK: call i1 @int_compare(
; CHECK: call i1 @raise_flag(

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT: icmp {{s[lg][te]}} i32
; OPT: store i8 1

; A sorted aggregate's state stays in a register while the key is the same, which takes no call to
; see. The first row of the next group is sent up.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='{{call .*_(load|store)\(}}'
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{call [^@]*@([^l]|l[^l])}}'

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (passed)
  (expect
    (key_continues binding=1 attno=1 length=4 byval=yes
      (coalesce (column slot=scan attno=1) (int_datum (bool_to_int (bool value=false))))
      (is_null (column slot=scan attno=1))))
  (aggregate fallback=rest
    (transition number=0 (int_sum (as_int width=int4 (column slot=scan attno=2)))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call void @int_sum_load(
; CHECK: {{^}}row.body:
; CHECK: call i1 @key_continues({{.*}}, i32 1, i32 4, i1 true)
; CHECK: label %as.expected, label %send.up
; CHECK: call void @int_sum_advance(
; CHECK: {{^}}finish:
; CHECK: call void @int_sum_store(

; OPT-LABEL: define {{.*}}@specjit_aggregate(

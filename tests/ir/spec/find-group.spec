; A group that exists is found in the server's table with no call: the library is called only on a
; miss. If it can make no group either, the row is sent up.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=load.states
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{call [^@]*@([^l]|l[^l])}}'

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (passed)
  (find_group binding=1 count=1
    (key_hash_scramble (key_hash_int (as_int width=int4 (column slot=scan attno=1))))
    (kept length=4 align=4 byval=yes (column slot=scan attno=1)))
  (aggregate fallback=rest
    (transition number=0 (int_sum (as_int width=int4 (column slot=scan attno=2)))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call i64 @key_hash_scramble(
; CHECK-NOT: @lookup_by_server(
; CHECK: br label %group.found
; CHECK: {{^}}group.miss:
; CHECK: call ptr @lookup_by_server(
; CHECK: label %send.up
; CHECK: {{^}}group.found:
; CHECK: call void @int_sum_load(
; CHECK: call void @int_sum_store(

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT: call ptr @specjit_find_group(

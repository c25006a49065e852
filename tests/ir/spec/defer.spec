; A row of a later batch is formed and filed, and the kernel takes the next. Any other is not formed,
; and is probed with the same hash.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(probe_|key_hash_|hash_bytes|hashint|ExecScanHashBucket|ExecStore|slot_|form_|heap_form)}}'

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (input slot=3 format=tuple binding=1
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (passed)
  (defer binding=2
    (key_hash_int (as_int width=int4 (column slot=scan attno=1)))
    (form binding=3 (put length=4 align=4 byval=yes packable=no (column slot=scan attno=1))))
  (probe binding=2 slot=3 matches=first yields=matched
    (key_hash_int (as_int width=int4 (column slot=scan attno=1)))
    (require
      (int_compare test=eq
        (as_int width=int4 (column slot=scan attno=1))
        (as_int width=int4 (column slot=3 attno=1)))))
  (aggregate fallback=rest (transition number=0 (count (bool value=true))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: [[HASH:%.+]] = call i64 @key_hash_int(
; CHECK-NOT: @form_
; CHECK: [[LATER:%.+]] = call i1 @probe_is_for_later(i64 %binding2, i64 [[HASH]],
; CHECK-NEXT: br i1 [[LATER]], label %later.batch, label %this.batch
; CHECK: [[FITS:%.+]] = call i1 @form_put(
; CHECK-NEXT: br i1 [[FITS]], label %put, label %replay
; CHECK: call void @form_finish(
; CHECK: call void @probe_defer({{.*}}, i64 [[HASH]])
; CHECK-NEXT: br label %row.next
; CHECK: {{^}}this.batch:
; CHECK-NOT: @{{form_|key_hash_}}
; CHECK: call ptr @probe_first({{.*}}, i64 [[HASH]])

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT: call void @specjit_defer(

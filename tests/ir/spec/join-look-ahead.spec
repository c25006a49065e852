; If the driver asks, the keys of a page's rows are hashed before any row is tested. That loop reads
; nothing but the keys.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place}

(kernel kind=scan
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (require
    (int_compare test=lt
      (as_int width=int4 (column slot=scan attno=2))
      (as_int width=int4 (constant binding=2))))
  (probe binding=1
    (join_hash (bool_to_int (bool value=false)) (as_int width=int4 (column slot=scan attno=1)))))

; CHECK-LABEL: define {{.*}}@specjit_scan(
; CHECK: [[ASKED:%.+]] = call i1 @join_looks_ahead(
; CHECK-NEXT: br i1 [[ASKED]], label %ahead, label %ahead.done
; CHECK: label %ahead.body, label %ahead.prefetch
; CHECK-NOT: {{scan2|@int_compare}}
; CHECK: call i64 @join_hash(
; CHECK: call void @join_note(
; CHECK: br label %ahead.row
; CHECK: {{^}}ahead.prefetch:
; CHECK: call void @join_prefetch(
; CHECK: call i1 @int_compare(
; CHECK: call i1 @join_may_match(

; OPT-LABEL: define {{.*}}@specjit_scan(
; OPT: call void @specjit_prefetch_matches(

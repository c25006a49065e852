; A key that may have to be detoasted is not hashed until its row is reached.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='{{@join_(looks_ahead|note|prefetch)}}'

(kernel kind=scan
  (input slot=scan format=page binding=0
    (attributes count=1 length=-1 align=4 byval=no default=no))
  (probe binding=1
    (join_hash_bytes of=text (bool_to_int (bool value=false)) (column slot=scan attno=1))))

; CHECK-LABEL: define {{.*}}@specjit_scan(
; CHECK: call void @page_begin_row(
; CHECK: call i64 @join_hash_bytes(
; CHECK: call i1 @join_may_match(

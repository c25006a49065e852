; A test that may allocate frees what the last match used, so a long bucket takes no more memory.
; RUN: %{llvm} | FileCheck %s

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=1 length=-1 align=4 byval=no default=no))
  (input slot=3 format=tuple binding=1
    (attributes count=1 length=-1 align=4 byval=no default=no))
  (probe binding=2 slot=3 matches=all yields=matched
    (key_hash_numeric (column slot=scan attno=1))
    (require (as_bool (call binding=3 strict=yes tracked=no repeatable=yes (column slot=3 attno=1)))))
  (aggregate fallback=rest (transition number=0 (count (bool value=true))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call void @page_begin_row(
; CHECK: call ptr @probe_enter(
; CHECK: call void @probe_renew_memory(
; CHECK: call void @call_function(

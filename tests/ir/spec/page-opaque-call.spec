; A function that could look at the scan is shown the row first. A repeatable one cannot look.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='call void @page_show_row'

(kernel kind=scan
  (input slot=scan format=page binding=0
    (attributes count=1 length=8 align=8 byval=yes default=no))
  (assign attno=1 read_only=no (call binding=1 strict=no tracked=no repeatable=yes (column slot=scan attno=1)))
  (assign attno=2 read_only=no (call binding=2 strict=no tracked=no repeatable=no (column slot=scan attno=1))))

; CHECK-LABEL: define {{.*}}@specjit_scan(
; CHECK: call void @call_function(i64 %binding1
; CHECK: call void @page_show_row(
; CHECK: call void @call_function(i64 %binding2

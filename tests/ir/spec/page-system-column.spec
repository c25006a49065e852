; A system column is fetched only for a row that passes, and the library is first told which that is.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=scan
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (require (is_null (column slot=scan attno=1)))
  (assign attno=1 read_only=no (system_column number=1)))

; CHECK-LABEL: define {{.*}}@specjit_scan(
; CHECK: call void @page_begin_row(
; CHECK-NOT: @system_column(
; CHECK: {{^}}passed:
; CHECK: call void @system_column(ptr %frame, i32 1,

; OPT-LABEL: define {{.*}}@specjit_scan(
; OPT: call i64 @specjit_system_column(ptr {{.*}}%frame, i32 {{(noundef )?}}-1,

; A row is counted once it can no longer be sent up, with one addition and no call.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} --implicit-check-not=@count_row

(kernel kind=aggregate
  (input slot=outer format=deformed binding=0)
  (expect (as_bool (column slot=outer attno=1)))
  (evaluate (count_row binding=1))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK-NOT: @count_row(
; CHECK: {{^}}as.expected:
; CHECK: call i1 @count_row(

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT: [[ROWS:%.+]] = add {{.*}}i64 %{{.+}}, 1{{$}}
; OPT-NEXT: store i64 [[ROWS]],

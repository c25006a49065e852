; Strings with a collation are compared by the sort's own function, unless their bytes are equal.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=compare
  (input slot=outer format=tuple binding=0
    (attributes count=1 length=-1 align=4 byval=no default=no))
  (input slot=inner format=tuple binding=1
    (attributes count=1 length=-1 align=4 byval=no default=no))
  (order binding=2 number=0 order=collated length=-1
    (column slot=outer attno=1) (column slot=inner attno=1)))

; CHECK-LABEL: define {{.*}}@specjit_compare(
; CHECK: [[TIES:%.+]] = call i1 @sort_ties({{.*}}, i32 0, i32 8, i32 -1)
; CHECK-NEXT: br i1 [[TIES]], label %{{.+}}, label %row.next

; OPT-LABEL: define {{.*}}@specjit_compare(
; OPT: call i32 {{%[^ ]+}}(i64

; A value that is external or does not fit hands the row back, before the header is written.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=form
  (input slot=outer format=deformed binding=0)
  (form binding=1
    (put length=-1 align=4 byval=no packable=yes (column slot=outer attno=1))
    (put length=-1 align=8 byval=no packable=no (column slot=outer attno=2))))

; CHECK-LABEL: define {{.*}}@specjit_form(
; CHECK: [[FIRST:%.+]] = call i1 @form_put({{.*}}, i32 -1, i32 4, i1 false, i1 true)
; CHECK-NEXT: br i1 [[FIRST]], label %{{.+}}, label %hand.back
; CHECK: [[SECOND:%.+]] = call i1 @form_put({{.*}}, i32 -1, i32 8, i1 false, i1 false)
; CHECK-NEXT: br i1 [[SECOND]], label %{{.+}}, label %hand.back
; CHECK: call void @form_finish({{.*}}, i32 2)

; OPT-LABEL: define {{.*}}@specjit_form(
; OPT-NOT: @{{form_|heap_|palloc|.*detoast}}

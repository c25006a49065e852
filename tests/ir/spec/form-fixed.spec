; A tuple of values of fixed length is formed by stores, with no call.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=form
  (input slot=outer format=deformed binding=0)
  (form binding=1
    (put length=2 align=2 byval=yes packable=no (column slot=outer attno=1))
    (put length=8 align=8 byval=yes packable=no (column slot=outer attno=2))
    (put length=16 align=1 byval=no packable=no (column slot=outer attno=3))))

; CHECK-LABEL: define {{.*}}@specjit_form(
; CHECK: call void @form_begin(
; CHECK: call i1 @form_put({{.*}}, i32 0, {{.*}}, i32 2, i32 2, i1 true, i1 false)
; CHECK: call i1 @form_put({{.*}}, i32 1, {{.*}}, i32 8, i32 8, i1 true, i1 false)
; CHECK: call i1 @form_put({{.*}}, i32 2, {{.*}}, i32 16, i32 1, i1 false, i1 false)
; CHECK: call void @form_finish({{.*}}, i32 3)

; OPT-LABEL: define {{.*}}@specjit_form(
; OPT-NOT: @{{form_|heap_}}

; A tuple goes to its sort by one indirect call. If that refuses it, the row is sent up.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=form
  (input slot=scan format=page binding=0
    (attributes count=1 length=4 align=4 byval=yes default=no))
  (passed)
  (form binding=1 (put length=4 align=4 byval=yes packable=no (column slot=scan attno=1)))
  (expect (intake_add binding=2))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_form(
; CHECK: call void @form_finish(
; CHECK: call i1 @intake_add(i64 %{{.+}})
; CHECK: br i1 {{.+}}, label %as.expected, label %send.up

; OPT-LABEL: define {{.*}}@specjit_form(
; OPT-NOT: @{{intake_|form_}}
; OPT: call {{.*}}i1 %{{.+}}(ptr
; OPT-NOT: @{{intake_|form_}}

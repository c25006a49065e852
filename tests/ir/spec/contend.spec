; A row that loses to a bounded sort's cutoff is not formed. A number is compared with no call, and
; a flag answers for NULL.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=form
  (input slot=scan format=page binding=0
    (attributes count=1 length=4 align=4 byval=yes default=no))
  (passed)
  (contend
    (coalesce
      (beats_cutoff binding=1 order=int length=4 (column slot=scan attno=1))
      (flag binding=2)))
  (form binding=3 (put length=4 align=4 byval=yes packable=no (column slot=scan attno=1)))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_form(
; CHECK: call i1 @beats_cutoff(i64 %{{.+}}, i64 %{{.+}}, i32 0, i32 4)
; CHECK: br i1 %{{.+}}, label %contends, label %lost
; CHECK: call void @form_begin(

; OPT-LABEL: define {{.*}}@specjit_form(
; OPT-NOT: @{{beats_cutoff|specjit_numeric_word}}

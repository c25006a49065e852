; A row that fails the first test is not deformed any further.
; RUN: %{llvm} | FileCheck %s

(kernel kind=qual
  (input slot=scan format=heap binding=0
    (attributes count=1 length=1 align=1 byval=yes default=no)
    (attributes count=1 length=-1 align=4 byval=no default=no)
    (attributes count=1 length=4 align=4 byval=yes default=no))
  (require (as_bool (column slot=scan attno=1)))
  (require
    (int_compare test=eq
      (as_int width=int4 (column slot=scan attno=3))
      (as_int width=int4 (constant binding=1)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK-NOT: i32 -1
; CHECK: br i1 %{{.+}}, label %passed, label %row.next
; CHECK: {{^}}passed:
; CHECK: @deform_end({{.*}}, i32 -1)

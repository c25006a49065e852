; Only the sparse path knows that a column was added with a default, whose value is a binding.
; RUN: %{llvm} | FileCheck %s

(kernel kind=qual
  (input slot=scan format=heap binding=0
    (attributes count=1 length=4 align=4 byval=yes default=no)
    (attributes count=1 length=4 align=4 byval=yes default=yes))
  (require
    (int_compare test=lt
      (as_int width=int4 (column slot=scan attno=1))
      (as_int width=int4 (column slot=scan attno=2)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: {{^}}dense:
; CHECK-NOT: @deform_default
; CHECK: {{^}}not.dense:
; CHECK: @deform_default(i64 %binding{{[0-9]+}}, i32 2)
; CHECK: @deform_is_stored(

; After a varlena the offset is computed and aligned once, and constants are added from there.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{in-place} --implicit-check-not=@specjit_skip

(kernel kind=qual
  (input slot=scan format=heap binding=0
    (attributes count=1 length=4 align=4 byval=yes default=no)
    (attributes count=1 length=-1 align=4 byval=no default=no)
    (attributes count=3 length=4 align=4 byval=yes default=no))
  (require
    (int_compare test=lt
      (as_int width=int4 (column slot=scan attno=3))
      (as_int width=int4 (column slot=scan attno=5)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: {{^}}dense:
; CHECK-NEXT: @deform_end(ptr %data, i64 4, i32 -1)
; CHECK: @deform_start(
; CHECK: @deform_fetch(
; CHECK-NOT: @deform_start(
; CHECK: [[OFFSET:%.+]] = add i64 %{{.+}}, 8
; CHECK-NEXT: @deform_fetch(ptr %data, i64 [[OFFSET]],
; CHECK: {{^}}not.dense:

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: load i8
; OPT: ret i32

; Columns stay in registers: the optimised kernel stores nothing, to the slot or anywhere else.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=@slot_set
; RUN: %{opt} | FileCheck %s --check-prefix=OPT --implicit-check-not='{{ (store|alloca) }}'

(kernel kind=qual
  (input slot=scan format=heap binding=0
    (attributes count=3 length=4 align=4 byval=yes default=no))
  (require
    (int_compare test=lt
      (as_int width=int4 (column slot=scan attno=1))
      (as_int width=int4 (column slot=scan attno=3)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: {{^}}dense:
; CHECK-NEXT: @deform_fetch(ptr %data, i64 0,
; CHECK-NOT: @deform_
; CHECK: @deform_fetch(ptr %data, i64 8,

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: load i32
; OPT: ret i32

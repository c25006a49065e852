; In front of the interpreter, a kernel fills the slot's arrays and then all of its deforming state.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=deform
  (input slot=scan format=heap binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (fill slot=scan))

; CHECK-LABEL: define {{.*}}@specjit_deform(
; CHECK: {{^}}fill:
; CHECK: @slot_set_value(ptr %scan.slot, i32 1,
; CHECK: @slot_set_value(ptr %scan.slot, i32 2,
; CHECK: @slot_set_deformed(ptr %scan.slot, i1 false, i32 2,

; OPT-LABEL: define {{.*}}@specjit_deform(
; OPT: store i16 2,

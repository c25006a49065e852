; A subtree that the interpreter evaluates finds its columns in the slot.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=projection
  (input slot=scan format=heap binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (fill slot=scan)
  (assign attno=1 read_only=yes (interpret binding=1)))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call {{.*}}@slot_set_deformed(
; CHECK: call {{.*}}@interpret(
; CHECK: call {{.*}}@assign(

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: call i64 @specjit_interpret(

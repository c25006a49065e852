; With fallback=call a failed transition is interpreted where it stands, and the kernel goes on.
; A transition that has no template is the server's function.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=call
    (transition number=0
      (float_sum precision=float8 (as_float precision=float8 (column slot=outer attno=1))))
    (transition number=1
      (advance binding=1 (column slot=outer attno=2)))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: {{^}}transition.interpret:
; CHECK-NEXT: call void @interpret_transition(ptr %frame, ptr %groups, i32 0)
; CHECK: call void @call_argument(i64 %binding1, i32 1,
; CHECK: call void @call_transition(ptr %frame, ptr %groups, i32 1)

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT-DAG: call void @specjit_interpret_transition(
; OPT-DAG: call void @specjit_advance(

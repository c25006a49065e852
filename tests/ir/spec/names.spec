; The function, its blocks and its values are named for what they do. No address is in the code.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='{{^[0-9]+:}}'
; RUN: %{opt} | FileCheck %s --check-prefix=OPT --implicit-check-not='{{inttoptr .?i64 [0-9]}}'

(kernel kind=qual
  (input slot=outer format=deformed binding=0)
  (input slot=inner format=deformed binding=0)
  (require
    (int_compare test=eq
      (as_oid (column slot=outer attno=1))
      (as_oid (column slot=inner attno=2)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK-SAME: ptr %frame)
; CHECK: %bindings = call
; CHECK: %outer.slot = call
; CHECK: %inner.slot = call
; CHECK: %outer1 = load
; CHECK: %inner2 = load
; CHECK: %int_compare = call
; CHECK: {{^}}rejected:
; CHECK-NEXT: store i32 0, ptr %status
; CHECK: {{^}}done:
; CHECK-NEXT: store i32 1, ptr %status

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-SAME: ptr %frame)
; OPT: %tts_values{{.*}} = getelementptr

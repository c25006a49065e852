; A regression's sums round after each operation, as the server's do, even on a processor that can
; fuse a multiplication with an addition. The server gets a value that is not finite.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{fmuladd|llvm.fma| (fast|contract|reassoc) |@float8?_regr}}'
; RUN: specjit-compile --target=aarch64-linux-gnu --emit=asm %s | FileCheck %s --check-prefix=ASM \
; RUN:   --implicit-check-not='{{fn?m(add|sub)|fml[as]}}'
; RUN: specjit-compile --target=x86_64-linux-gnu --cpu=x86-64-v3 --emit=asm %s \
; RUN:   | FileCheck %s --check-prefix=ASM --implicit-check-not='{{fn?m(add|sub)}}'

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (float_regression
        (as_float precision=float8 (column slot=outer attno=1))
        (as_float precision=float8 (column slot=outer attno=2))))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: [[Y:%.+]] = call double @as_float(
; CHECK: [[X:%.+]] = call double @as_float(
; CHECK: [[OK:%.+]] = call i1 @float_regression_advance(ptr %{{.+}}, double [[Y]], double [[X]])
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %transitions.finish

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT: fmul {{.*}}double
; OPT: fsub {{.*}}double

; ASM-LABEL: {{^}}specjit_transition:
; ASM: {{fmul|vmul[sp]d}}

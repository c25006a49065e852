; HAVING compares a numeric sum in its accumulator, and makes no numeric. A sum that is not wholly
; there is handed back.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='{{@fixed_(un)?pack}}'
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{alloca|call [^@]*@([^l]|l[^l])}}'

(kernel kind=finish
  (require
    (fixed_compare test=gt wide=yes
      (state_total binding=0 number=1 scale=2)
      (fixed_constant binding=1 scale=2 wide=no))))

; CHECK-LABEL: define {{.*}}@specjit_finish(
; CHECK: [[OK:%.+]] = call i1 @state_total(i64 %{{.+}}, i32 1, i32 2,
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back
; CHECK: call {{.*}}@fixed_compare(

; OPT-LABEL: define {{.*}}@specjit_finish(
; OPT: icmp s{{gt|lt|le}} i128

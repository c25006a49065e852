; The result of an aggregate that has no final function is its state, which is read with no call.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{alloca|call [^@]*@([^l]|l[^l])}}'

(kernel kind=finish
  (require
    (int_compare test=gt
      (as_int width=int8 (state_value binding=0 number=2))
      (as_int width=int8 (constant binding=1))))
  (assign attno=1 read_only=no (state_value binding=0 number=2)))

; CHECK-LABEL: define {{.*}}@specjit_finish(
; CHECK: call void @state_value(i64 %{{.+}}, i32 2,
; CHECK-NOT: call void @state_value(

; OPT-LABEL: define {{.*}}@specjit_finish(
; OPT: icmp s{{gt|le}} i64

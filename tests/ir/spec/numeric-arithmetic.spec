; sum(price * (1 - discount)) makes no intermediate numeric.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=@fixed_pack
; RUN: %{opt} | FileCheck %s --check-prefix=OPT
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE %{in-place} %{no-fmgr} \
; RUN:   --implicit-check-not=@specjit_fixed_pack

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (fixed_sum scale=4 squares=no
        (fixed_multiply wide=no
          (fixed_unpack scale=2 wide=no (column slot=outer attno=1))
          (fixed_add subtract=yes wide=no
            (fixed_constant binding=1 scale=2 wide=no)
            (fixed_unpack scale=2 wide=no (column slot=outer attno=2))))))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call {{.*}}@fixed_add(
; CHECK: call {{.*}}@fixed_multiply(
; CHECK: call {{.*}}@fixed_sum_advance(

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT-DAG: @llvm.ssub.with.overflow.i64(
; OPT-DAG: @llvm.smul.with.overflow.i64(

; WHOLE: define

; min and max compare in place, with no call of the server's numeric functions.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} --implicit-check-not=@numeric_

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (fixed_extreme keep=greatest scale=2 wide=no (fixed_unpack scale=2 wide=no (column slot=outer attno=1))))
    (transition number=1
      (packed_extreme keep=least (column slot=outer attno=2)))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call {{.*}}@fixed_extreme_advance(
; CHECK: call {{.*}}@packed_extreme_advance(

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT: icmp s{{gt|lt}} i{{64|128}}

; Numerics of unknown scale are compared digit by digit, which never hands a row back.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{in-place} %{no-fmgr}

(kernel kind=qual
  (input slot=scan format=deformed binding=0)
  (require
    (packed_compare test=le (column slot=scan attno=1) (column slot=scan attno=2))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call {{.*}}@packed_compare(

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: load i8
; OPT: ret i32

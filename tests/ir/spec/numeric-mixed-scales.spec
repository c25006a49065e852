; A column of plain numeric has a scale for each value, and is still read in place.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{in-place} %{no-fmgr}

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (fixed_sum scale=-1 squares=no (fixed_unpack scale=-1 wide=yes (column slot=outer attno=1))))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call i1 @fixed_unpack(i64 %{{.+}}, i32 -1, i1 true,
; CHECK: call {{.*}}@fixed_sum_advance(

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT: add {{.*}}i{{64|128}}

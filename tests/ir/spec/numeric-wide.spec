; numeric(38,2) and its squares are accumulated inline, in 128 bits and more.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{in-place} %{no-fmgr}

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (fixed_sum scale=2 squares=yes (fixed_unpack scale=2 wide=yes (column slot=outer attno=1))))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call i1 @fixed_unpack(i64 %{{.+}}, i32 2, i1 true,
; CHECK: call {{.*}}@fixed_sum_load(
; CHECK: call {{.*}}@fixed_sum_advance(
; CHECK: call {{.*}}@fixed_sum_store(

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT: mul {{.*}}i128

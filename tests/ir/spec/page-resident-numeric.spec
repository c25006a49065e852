; A numeric sum stays out of its accumulator for the whole page too.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='{{call .*_(load|store)\(}}'
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place}

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=1 length=-1 align=4 byval=no default=no))
  (aggregate fallback=rest
    (transition number=0
      (fixed_sum scale=2 squares=no (fixed_unpack scale=2 wide=no (column slot=scan attno=1)))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call void @fixed_sum_load(
; CHECK: {{^}}row:
; CHECK: call i1 @fixed_sum_advance(
; CHECK: {{^}}transitions.finish:
; CHECK: call void @fixed_sum_store(
; CHECK: call void @fixed_sum_load(
; CHECK: {{^}}finish:
; CHECK: call void @fixed_sum_store(

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT-NOT: call {{.*}}@fixed_

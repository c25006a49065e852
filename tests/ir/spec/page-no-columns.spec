; count(*) needs no layout, and deforms nothing.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=@deform_

(kernel kind=aggregate
  (input slot=scan format=page binding=0)
  (aggregate fallback=rest (transition number=0 (count (bool value=true))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: {{^}}row:
; CHECK: call {{.*}}@count_advance(

; A percentile appends a numeric to the inbox as a scaled integer, with no sort and no float's key.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{fcmp|@(collect_|numeric_|tuplesort|pg_detoast|palloc)}}'

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (collect_ranked binding=1 order=numeric length=-1 scale=2 (column slot=outer attno=1)))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call void @collect_ranked_advance({{.*}}, i32 -1, i32 2)

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT: call void @specjit_collect(

; A set of strings is probed inline, with none of the code for words or for numerics.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} --implicit-check-not='{{@(distinct_|llvm.prefetch|specjit_numeric_identity)}}'

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=return
    (transition number=0
      (distinct_bytes binding=1 member=text counts=no (column slot=outer attno=1) (bool value=false)))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call {{.*}}@distinct_bytes_advance({{.*}}, i32 5, i1 false)

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT-DAG: call {{.*}}@specjit_set_add(
; OPT-DAG: call {{.*}}@specjit_sort_value(

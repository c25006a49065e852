; string_agg copies into the room that its state has. Only the library allocates.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(string_a|[a-zA-Z]*StringInfo|pg_detoast|palloc|MemoryContext)}}'

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (string_append binding=1 (column slot=outer attno=1) (constant binding=2)))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call void @string_append_advance(

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT-DAG: call void @specjit_grow(
; OPT-DAG: call void @llvm.memcpy

; WHOLE: define

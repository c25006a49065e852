; In the C collation, max compares bytes where they lie. The library is called only to change the state,
; or for a string that is toasted.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(text_|specjit_collate|varstr_cmp|pg_detoast|palloc)}}'

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (text_extreme binding=1 keep=greatest of=text order=bytes (column slot=outer attno=1)))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call void @text_extreme_advance(

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT-DAG: call void @specjit_grow(
; OPT-DAG: call void @specjit_replace_string(

; WHOLE: define

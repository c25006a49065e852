; count(DISTINCT) hashes a string where it lies, and copies it to the inbox.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(collect_|hash_|tuplesort|pg_detoast|palloc)}}'

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (collect_member binding=1 member=text (column slot=outer attno=1)))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call void @collect_member_advance(

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT-DAG: mul {{.*}}i128
; OPT-DAG: call void @llvm.memcpy
; OPT-DAG: call void @specjit_collect(

; WHOLE: define

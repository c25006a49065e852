; count(DISTINCT) appends an integer to the inbox, and neither hashes nor copies bytes. The library is
; called when there is no room.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{alloca|mul |@(collect_|llvm.memcpy|tuplesort|palloc)}}'

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (collect_member binding=1 member=int4 (column slot=outer attno=1)))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call void @collect_member_advance(

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT: call void @specjit_collect(

; In any other collation, min has the library compare strings whose bytes differ.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(text_|bpchar|pg_detoast|palloc)}}'

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (text_extreme binding=1 keep=least of=bpchar order=collated (column slot=outer attno=1)))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call void @text_extreme_advance(

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT: call i32 @specjit_collate(

; array_agg stores a word, or a NULL, with no copy. The library is called when the state is full.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(array_|accumArrayResult|llvm.memcpy|palloc|MemoryContext)}}'

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (array_collect binding=1 length=4 byval=yes
        (coalesce (column slot=outer attno=1) (int_datum (bool_to_int (bool value=false))))
        (is_null (column slot=outer attno=1))))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call void @array_collect_advance({{.*}}, i32 4, i1 true)

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT: call void @specjit_grow(

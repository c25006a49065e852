; array_agg copies a string straight into its state's memory.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(array_|accumArrayResult|datumCopy|pg_detoast)}}'

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (array_collect binding=1 length=-1 byval=no
        (coalesce (column slot=outer attno=1) (int_datum (bool_to_int (bool value=false))))
        (is_null (column slot=outer attno=1))))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call void @array_collect_advance({{.*}}, i32 -1, i1 false)

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT: call {{.*}}@MemoryContextAlloc(
; OPT: call void @llvm.memcpy

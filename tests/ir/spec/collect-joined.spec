; count(DISTINCT (a, b)) gives the library each field in order, and makes no record.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(collect_|join_field|heap_form|palloc)}}'

(kernel kind=transition
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=rest
    (transition number=0
      (collect_joined binding=1
        (join_field binding=1 number=1
          (join_field binding=1 number=0
            (bool value=true) (constant binding=2) (bool value=false))
          (coalesce (column slot=outer attno=1) (int_datum (bool_to_int (bool value=false))))
          (is_null (column slot=outer attno=1)))))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: [[FIRST:%.+]] = call i1 @join_field(i1 true, {{.*}}, i32 0)
; CHECK: call i1 @join_field(i1 [[FIRST]], {{.*}}, i32 1)
; CHECK: call void @collect_joined_advance(

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT-COUNT-2: call void @specjit_join_field(
; OPT: call void @specjit_collect(

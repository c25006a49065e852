; Grouping sets are a loop over one search. A key is hashed once, before it, and is NULL in a set
; that lacks it.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='{{call .*@group_(hash_word|slot)\(}}'
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{call [^@]*@([^l]|l[^l])}}'

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=1 length=4 align=4 byval=yes default=no))
  (evaluate (group_hash_word binding=1 number=0 length=4 (column slot=scan attno=1)))
  (find_group binding=1 count=1 sets=2 makes=yes
    (group_hash binding=1
      (case
        (key_is_in_set binding=1 number=0)
        (group_hash_word binding=1 number=0 length=4 (column slot=scan attno=1))
        (bool_to_int (bool value=false))))
    (kept length=4 align=4 byval=yes (column slot=scan attno=1)))
  (aggregate fallback=rest (transition number=0 (count (bool value=true))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call i64 @group_hash_word(
; CHECK: call i32 @sets_begin(
; CHECK: {{^}}set:
; CHECK: [[MORE:%.+]] = call i1 @set_enter(
; CHECK-NEXT: br i1 [[MORE]], label %set.search, label %sets.done
; CHECK: call i1 @key_is_in_set(i64 %{{.+}}, i32 0)
; CHECK: call ptr @group_slot(
; CHECK: [[OURS:%.+]] = call i1 @group_is_in_set(
; CHECK-NEXT: br i1 [[OURS]], label %set.matches, label %group.miss
; CHECK: call i1 @key_is_in_set(i64 %{{.+}}, i32 0)
; CHECK: call i1 @group_key_matches(
; CHECK: {{^}}group.found:
; CHECK: call void @set_keep(
; CHECK: br label %set{{$}}

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT: call ptr @specjit_group_missed(

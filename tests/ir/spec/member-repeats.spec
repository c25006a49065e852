; Before a Sort, a row is dropped if its group has had a DISTINCT aggregate's argument, and otherwise
; sent up. The library must first be told the group.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(member_|join_field|group_|specjit_group_missed|heap_form|palloc)}}'

(kernel kind=presort
  (input slot=outer format=deformed binding=0)
  (find_group binding=1 count=1 sets=1 makes=no
    (group_hash binding=1 (group_hash_word binding=1 number=0 length=4 (column slot=outer attno=1)))
    (kept length=4 align=4 byval=yes (column slot=outer attno=1)))
  (expect
    (member_repeats binding=2
      (join_field binding=2 number=0
        (bool value=true)
        (coalesce (column slot=outer attno=2) (int_datum (bool_to_int (bool value=false))))
        (is_null (column slot=outer attno=2)))))
  (aggregate fallback=rest (transition number=1 (count (bool value=true))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_presort(
; CHECK: [[STATES:%.+]] = call ptr @group_found(
; CHECK: call void @set_keep(i64 %{{.+}}, i32 0, ptr [[STATES]])
; CHECK: call i1 @join_field(
; CHECK: call i1 @member_repeats(
; CHECK: label %as.expected, label %send.up
; CHECK: call void @count_advance(

; OPT-LABEL: define {{.*}}@specjit_presort(
; OPT: call void @specjit_join_field(
; OPT: call {{.*}}@specjit_is_repeat(

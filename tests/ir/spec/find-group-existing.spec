; With makes=no, a row whose group is not there is sent up. So the library is never called, and the
; states need no test.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='{{group\.miss|@group_missed|@group_set_column|%resident}}'
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{alloca|call [^@]*@([^l]|l[^l])}}'

(kernel kind=presort
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (find_group binding=1 count=1 sets=1 makes=no
    (group_hash binding=1 (group_hash_word binding=1 number=0 length=4 (column slot=scan attno=1)))
    (kept length=4 align=4 byval=yes (column slot=scan attno=1)))
  (aggregate fallback=rest (transition number=0 (count (bool value=true))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_presort(
; CHECK: [[GROUP:%.+]] = call ptr @group_candidate(
; CHECK-NEXT: [[EXISTS:%.+]] = icmp ne ptr [[GROUP]], null
; CHECK-NEXT: br i1 [[EXISTS]], label %group.compare, label %send.up
; CHECK: [[SAME:%.+]] = call i1 @group_key_matches(
; CHECK-NEXT: br i1 [[SAME]], label %key.matches, label %send.up
; CHECK: [[STATES:%.+]] = call ptr @group_found(i64 %{{.+}}, ptr [[GROUP]])
; CHECK: call ptr @group_state(ptr [[STATES]], i32 0)
; CHECK: call void @count_advance(

; OPT-LABEL: define {{.*}}@specjit_presort(

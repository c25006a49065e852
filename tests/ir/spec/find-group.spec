; A group that exists is found with no call. Only on a miss are the row's columns passed to the
; library, which gives no states if it has spilled the row.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='{{load\.states|send\.up|@(set_|sets_|key_is_in_set)}}'
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{call [^@]*@([^l]|l[^l])}}'

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (passed)
  (find_group binding=1 count=1 sets=1 makes=yes
    (group_hash binding=1 (group_hash_word binding=1 number=0 length=4 (column slot=scan attno=1)))
    (kept length=4 align=4 byval=yes (column slot=scan attno=1))
    (kept length=4 align=4 byval=yes (column slot=scan attno=2)))
  (aggregate fallback=rest
    (transition number=0 (int_sum (as_int width=int4 (column slot=scan attno=2)))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: [[HASH:%.+]] = call i64 @group_hash(
; CHECK: [[SLOT:%.+]] = call ptr @group_slot(i64 %{{.+}}, i64 [[HASH]])
; CHECK-NEXT: [[GROUP:%.+]] = call ptr @group_candidate(ptr [[SLOT]])
; CHECK: label %group.compare, label %group.miss
; CHECK: [[SAME:%.+]] = call i1 @group_key_matches(ptr %keys, i32 0, {{.*}}, i32 4, i32 4, i1 true)
; CHECK-NEXT: br i1 [[SAME]], label %key.matches, label %group.miss
; CHECK-NOT: {{@group_key_matches|@group_set_column}}
; CHECK: call ptr @group_found(i64 %{{.+}}, ptr [[GROUP]])
; CHECK: {{^}}group.miss:
; CHECK-COUNT-2: call void @group_set_column(
; CHECK: call ptr @group_missed(i64 %{{.+}}, i64 [[HASH]], ptr [[SLOT]])
; CHECK: {{^}}group.found:
; CHECK: br i1 %resident, label %update,
; CHECK: call void @int_sum_load(
; CHECK: call void @int_sum_store(

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT: call ptr @specjit_group_missed(

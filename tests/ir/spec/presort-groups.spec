; Before a Sort, a row's group is looked up in the group cache with no call. A row whose key cannot be
; cached is handed back, and one whose group is not there is sent up.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=load.states
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(group_|hash_|LookupTupleHashEntry)}}'

(kernel kind=presort
  (input slot=outer format=deformed binding=0)
  (aggregate fallback=return
    (group
      (group_key length=0 (column slot=outer attno=1))
      (group_key length=-1 (column slot=outer attno=2)))
    (transition number=0 (count (bool value=true)))))

; CHECK-LABEL: define {{.*}}@specjit_presort(
; CHECK: call ptr @group_table(
; CHECK: call i1 @group_key({{.*}}, i32 0, i32 0)
; CHECK: [[OK:%.+]] = call i1 @group_key({{.*}}, i32 1, i32 -1)
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back
; CHECK: [[STATES:%.+]] = call ptr @group_find({{.*}}, i32 2)
; CHECK-NEXT: [[FOUND:%.+]] = icmp ne ptr [[STATES]], null
; CHECK-NEXT: br i1 [[FOUND]], label %group.hit, label %send.up
; CHECK: call void @report_states(ptr %frame, ptr [[STATES]])
; CHECK: call void @count_load(
; CHECK: call void @count_store(

; OPT-LABEL: define {{.*}}@specjit_presort(
; OPT-NOT: %keys = alloca

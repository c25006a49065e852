; A row's group is looked up in the loop. A miss, or a key that cannot be cached, sends the row up.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=load.states
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place}

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=1 length=4 align=4 byval=yes default=no)
    (attributes count=2 length=-1 align=4 byval=no default=no))
  (aggregate fallback=return
    (group
      (group_key length=0 (column slot=scan attno=1))
      (group_key length=-1 (column slot=scan attno=2))
      (group_key length=0 (fixed_bits (fixed_unpack scale=2 wide=no (column slot=scan attno=3)))))
    (transition number=0 (count (bool value=true)))))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call ptr @group_table(
; CHECK: {{^}}row:
; CHECK: call i1 @group_key({{.*}}, i32 0, i32 0)
; CHECK: [[OK:%.+]] = call i1 @group_key({{.*}}, i32 1, i32 -1)
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back.passed
; CHECK: call i64 @fixed_bits(
; CHECK: call i1 @group_key({{.*}}, i32 2, i32 0)
; CHECK: [[STATES:%.+]] = call ptr @group_find({{.*}}, i32 3)
; CHECK-NEXT: [[FOUND:%.+]] = icmp ne ptr [[STATES]], null
; CHECK-NEXT: br i1 [[FOUND]], label %group.hit, label %new.group
; CHECK: {{^}}group.hit:
; CHECK: call void @count_load(
; CHECK: call void @count_store(

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT-NOT: {{%keys = alloca|@(group_|hash_|LookupTupleHashEntry)}}

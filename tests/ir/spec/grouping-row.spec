; Above any node, one row's group is looked up. Nothing but a transition leaves a row half done.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back: --implicit-check-not=@page_
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=aggregate
  (input slot=outer format=minimal binding=0
    (attributes count=1 length=4 align=4 byval=yes default=no)
    (attributes count=1 length=-1 align=4 byval=no default=no))
  (aggregate fallback=return
    (group
      (group_key length=0 (column slot=outer attno=1))
      (group_key length=-1 (column slot=outer attno=2)))
    (transition number=0 (count (bool value=true)))
    (transition number=1
      (int_sum (int_negate width=int4 (as_int width=int4 (column slot=outer attno=1)))))))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call ptr @group_table(
; CHECK: [[OK:%.+]] = call i1 @group_key({{.*}}, i32 1, i32 -1)
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back.passed
; CHECK: call ptr @group_find({{.*}}, i32 2)
; CHECK: label %group.hit, label %new.group
; CHECK: {{^}}group.hit:
; CHECK: call void @count_store(
; CHECK: [[FITS:%.+]] = call i1 @int_negate(
; CHECK-NEXT: br i1 [[FITS]], label %{{.+}}, label %hand.back.from1
; CHECK: call void @report_states(

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT-NOT: @{{group_|hash_|LookupTupleHashEntry}}

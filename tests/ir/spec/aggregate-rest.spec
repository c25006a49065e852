; With fallback=rest the server finishes a row whose transition has failed, and the loop goes on. The
; states are in registers, so they are stored before that call and loaded after it.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back --implicit-check-not='{{call .*_(load|store)\(}}'
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place}

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (aggregate fallback=rest
    (transition number=0 (count (bool value=true)))
    (transition number=1 (int_sum (int_negate width=int4 (as_int width=int4 (column slot=scan attno=1))))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call void @count_load(
; CHECK: call void @int_sum_load(
; CHECK: {{^}}row.body:
; CHECK: call void @count_advance(
; CHECK: store i32 1, ptr %failed.addr
; CHECK: [[OK:%.+]] = call i1 @int_negate(
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %transitions.finish
; CHECK: {{^}}transitions.finish:
; CHECK: call void @page_stop(
; CHECK: call void @count_store(
; CHECK: call void @int_sum_store(
; CHECK: call void @finish_transitions(
; CHECK: call void @count_load(
; CHECK: call void @int_sum_load(
; CHECK: {{^}}transitions.done:
; CHECK-NEXT: br label %row.next
; CHECK: {{^}}finish:
; CHECK: call void @count_store(
; CHECK: call void @int_sum_store(

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT-NOT: alloca
; OPT: call void @specjit_finish_transitions(

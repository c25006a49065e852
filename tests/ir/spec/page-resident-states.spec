; With no GROUP BY, states are loaded before the loop and stored after it, on every way out.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='{{call .*_(load|store)\(}}'
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place}

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=1 length=4 align=4 byval=yes default=no)
    (attributes count=1 length=8 align=8 byval=yes default=no))
  (evaluate (int_negate width=int4 (as_int width=int4 (column slot=scan attno=1))))
  (aggregate fallback=rest
    (transition number=0 (int_sum (as_int width=int4 (column slot=scan attno=1))))
    (transition number=1
      (float_sum precision=float8 (as_float precision=float8 (column slot=scan attno=2)))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: call void @int_sum_load(
; CHECK: call void @float_sum_load(
; CHECK: {{^}}row:
; CHECK: [[NEGATED:%.+]] = call i1 @int_negate(
; CHECK-NEXT: br i1 [[NEGATED]], label %{{.+}}, label %hand.back
; CHECK: label %has.states, label %send.up
; CHECK: call {{.*}}@int_sum_advance(
; CHECK: [[OK:%.+]] = call i1 @float_sum_advance(
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %transitions.finish
; CHECK: {{^}}transitions.finish:
; CHECK-COUNT-2: call void @{{int|float}}_sum_store(
; CHECK-COUNT-2: call void @{{int|float}}_sum_load(
; CHECK: br label %row{{$}}
; CHECK: {{^}}hand.back:
; CHECK-NOT: ret
; CHECK: {{^}}finish:
; CHECK: call void @int_sum_store(
; CHECK: call void @float_sum_store(
; CHECK: ret i32

; The loop writes no memory unless a transition fails. Each way out of it stores the row's number,
; which is an i32.
; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT-NOT: {{alloca|store (i[^3]|[^i])}}
; OPT: fadd double
; OPT-NOT: {{store (i[^3]|[^i])}}
; OPT: {{^}}transitions.finish:
; OPT: call void @specjit_finish_transitions(
; OPT-NOT: {{store (i[^3]|[^i])}}
; OPT: {{^}}store.states{{.*}}:
; OPT: store

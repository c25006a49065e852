; An aggregate with no template is called from the loop. Each row then frees the last one's memory
; and can be cancelled, and the other states stay in memory, where the interpreter can see them.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=load.states --implicit-check-not=store.states
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=1 length=8 align=8 byval=yes default=no))
  (aggregate fallback=call
    (transition number=0 (advance binding=1 (column slot=scan attno=1)))
    (transition number=1
      (float_sum precision=float8 (as_float precision=float8 (column slot=scan attno=1)))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: {{^}}row.body:
; CHECK: call void @page_begin_row(
; CHECK: call void @call_transition({{.*}}, i32 0)
; CHECK: call void @float_sum_load(
; CHECK: [[OK:%.+]] = call i1 @float_sum_advance(
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %transition.interpret
; CHECK: call void @float_sum_store(
; CHECK: call void @interpret_transition({{.*}}, i32 1)
; CHECK: br label %row.next
; CHECK: br label %row{{$}}

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT-DAG: call void @MemoryContextReset(
; OPT-DAG: call void @ProcessInterrupts(

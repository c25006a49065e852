; Executor parameters are read where they are used. One not yet evaluated hands the row back.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=projection
  (assign attno=1 read_only=no (parameter binding=0))
  (assign attno=2 read_only=no (aggregate_result number=3)))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: [[OK:%.+]] = call i1 @parameter(i64 %binding0,
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back
; CHECK: call void @aggregate_result(ptr %frame, i32 3,

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-NOT: call
; OPT: ret i32

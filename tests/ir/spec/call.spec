; A function with no template is called through its fcinfo: if it is strict, behind a test for NULL.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=projection
  (input slot=scan format=deformed binding=0)
  (assign attno=1 read_only=no (call binding=1 strict=yes tracked=no repeatable=yes (column slot=scan attno=1)))
  (assign attno=2 read_only=no (call binding=2 strict=no tracked=yes repeatable=no (column slot=scan attno=1))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: br i1 %{{.+}}, label %call, label %call.done
; CHECK: {{^}}call:
; CHECK: call void @call_argument(i64 %binding1, i32 0,
; CHECK: {{^}}call.done:
; CHECK-NOT: br i1
; CHECK: call void @call_function(i64 %binding2{{[0-9]*}}, i1 true,

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-DAG: call i64 %{{.+}}(ptr
; OPT-DAG: call i64 @specjit_call_tracked(

; The columns after a qual's are deformed only for a row that passes it.
; RUN: %{llvm} | FileCheck %s

(kernel kind=scan
  (input slot=scan format=page binding=0
    (attributes count=1 length=1 align=1 byval=yes default=no)
    (attributes count=1 length=-1 align=4 byval=no default=no)
    (attributes count=1 length=8 align=8 byval=yes default=no))
  (require (as_bool (column slot=scan attno=1)))
  (assign attno=1 read_only=no (column slot=scan attno=3)))

; CHECK-LABEL: define {{.*}}@specjit_scan(
; CHECK: call ptr @page_tuple(
; CHECK: %scan1{{[0-9]*}} = call i64 @deform_fetch(ptr %data, i64 0, i32 1, i1 true)
; CHECK-NOT: call {{.*}}@deform_{{.*}}i32 {{-1|8}},
; CHECK: label %passed, label %row.next
; CHECK: {{^}}passed:
; CHECK: %scan3{{[0-9]*}} = call i64 @deform_fetch({{.*}}, i32 8, i1 true)
; CHECK: call void @assign(
; CHECK-NEXT: br label %done

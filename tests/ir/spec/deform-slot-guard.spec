; A slot of another kind or descriptor than the kernel was made for is deformed by the server.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=qual
  (input slot=scan format=minimal binding=0
    (attributes count=1 length=1 align=1 byval=yes default=no))
  (require (as_bool (column slot=scan attno=1))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: %has.tuple = call i1 @slot_needs_kernel(ptr %scan.slot, i64 %binding0, i32 1)
; CHECK-NEXT: br i1 %has.tuple, label %expected.slot, label %not.expected.slot
; CHECK: @slot_tuple(ptr %scan.slot, i1 true)
; CHECK: {{^}}not.expected.slot:
; CHECK-NEXT: call void @slot_deform_by_server(ptr %scan.slot, i32 1)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: call void @slot_getsomeattrs_int(

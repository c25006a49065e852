; A scan loops over a page's tuples, and stops at the first that passes. It reads no slot.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=@page_begin_row --implicit-check-not=expected.slot
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} --implicit-check-not=@ProcessInterrupts

(kernel kind=scan
  (input slot=scan format=page binding=0
    (attributes count=1 length=4 align=4 byval=yes default=no))
  (require
    (int_compare test=gt
      (as_int width=int4 (column slot=scan attno=1))
      (as_int width=int4 (constant binding=1)))))

; CHECK-LABEL: define {{.*}}@specjit_scan(
; CHECK: call i32 @page_start(
; CHECK: {{^}}row:
; CHECK: call i32 @page_count(
; CHECK: label %row.body, label %rejected
; CHECK: call ptr @page_tuple(
; CHECK: call i1 @int_compare(
; CHECK: label %passed, label %row.next
; CHECK: {{^}}passed:
; CHECK-NEXT: br label %done
; CHECK: {{^}}row.next:
; CHECK: br label %row{{$}}
; CHECK: {{^}}finish:
; CHECK: call void @page_stop(

; OPT-LABEL: define {{.*}}@specjit_scan(
; OPT-NOT: @page_
; OPT: call void @llvm.prefetch
; OPT-NOT: @page_

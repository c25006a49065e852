; If the part asks, the keys of a page's rows are hashed before any row is tested. That loop reads
; nothing but the keys, and skips a string that would have to be detoasted.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back --implicit-check-not=@page_begin_row
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{in-place} \
; RUN:   --implicit-check-not='{{@(ahead_|key_hash_|hash_bytes)}}'

(kernel kind=join
  (input slot=scan format=page binding=0
    (attributes count=1 length=-1 align=4 byval=no default=no)
    (attributes count=1 length=1 align=1 byval=yes default=no))
  (require (as_bool (column slot=scan attno=2)))
  (look_ahead binding=1 (key_hash_in_place of=text (column slot=scan attno=1))))

; CHECK-LABEL: define {{.*}}@specjit_join(
; CHECK: [[ASKED:%.+]] = call i1 @ahead_begin(
; CHECK-NEXT: br i1 [[ASKED]], label %ahead, label %ahead.done
; CHECK: label %ahead.body, label %ahead.prefetch
; CHECK-NOT: {{scan2|@as_bool}}
; CHECK: [[OK:%.+]] = call i1 @key_hash_in_place(
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %ahead.next
; CHECK: call void @ahead_note(
; CHECK: br label %ahead.row
; CHECK: {{^}}ahead.prefetch:
; CHECK: call void @ahead_prefetch(
; CHECK: {{^}}row.body:
; CHECK-NOT: @key_hash_
; CHECK: call i1 @as_bool(
; CHECK-NOT: call {{.*}}@key_hash_

; OPT-LABEL: define {{.*}}@specjit_join(

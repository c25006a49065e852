; An inner row is hashed once, formed with no allocation, and added to the table from the page's loop.
; One whose key is NULL is sent up, and not formed.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(key_hash_|build_add|form_|hash_bytes|heap_form|heap_fill)}}'

(kernel kind=build
  (input slot=scan format=page binding=0
    (attributes count=1 length=8 align=8 byval=yes default=no)
    (attributes count=1 length=-1 align=4 byval=no default=no))
  (passed)
  (expect (bool_not (is_null (key_hash_int (as_int width=int8 (column slot=scan attno=1))))))
  (form binding=1
    (put length=8 align=8 byval=yes packable=no (column slot=scan attno=1))
    (put length=-1 align=4 byval=no packable=yes (column slot=scan attno=2)))
  (expect (build_add binding=2 (key_hash_int (as_int width=int8 (column slot=scan attno=1)))))
  (consume emits=no))

; CHECK-LABEL: define {{.*}}@specjit_build(
; CHECK: [[HASH:%.+]] = call i64 @key_hash_int(
; CHECK: label %as.expected, label %send.up
; CHECK: call void @form_begin(
; CHECK-COUNT-2: call i1 @form_put(
; CHECK: call void @form_finish(
; CHECK: call i1 @build_add(i64 [[HASH]],
; CHECK: label %[[ADDED:as.expected[0-9]+]], label %send.up
; CHECK: {{^}}[[ADDED]]:
; CHECK-NEXT: br label %row.next

; OPT-LABEL: define {{.*}}@specjit_build(
; OPT: call i32 @llvm.fshl.i32(
; OPT: call {{.*}}@specjit_build_add(

; An inner row is hashed and then formed, with no allocation. One whose key is NULL is not formed.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(join_|form_|hash_bytes|heap_form|heap_fill)}}'

(kernel kind=build
  (input slot=outer format=deformed binding=0)
  (require
    (join_keep_hash binding=0
      (join_hash (bool_to_int (bool value=false)) (as_int width=int8 (column slot=outer attno=1)))))
  (form binding=1
    (put length=8 align=8 byval=yes packable=no (column slot=outer attno=1))
    (put length=-1 align=4 byval=no packable=yes (column slot=outer attno=2))))

; CHECK-LABEL: define {{.*}}@specjit_build(
; CHECK: call i64 @join_hash(
; CHECK: call i1 @join_keep_hash(
; CHECK: label %passed, label %rejected
; CHECK: call void @form_begin(
; CHECK-COUNT-2: call i1 @form_put(
; CHECK: call void @form_finish(

; OPT-LABEL: define {{.*}}@specjit_build(
; OPT: call i32 @llvm.fshl.i32(

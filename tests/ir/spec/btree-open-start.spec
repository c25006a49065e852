; An open start compares nothing. An end under a collation calls the server's comparator.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE %{no-fmgr} %{in-place}

(kernel kind=search
  (search backward=no
    (bound strict=no)
    (bound strict=yes
      (key number=0 order=call length=-1 align=4 byval=no descending=no nulls_first=no))))

; CHECK-LABEL: define {{.*}}@specjit_search(
; CHECK: call i32 @btree_search(ptr %frame, i32 0, i1 false, i1 true, i1 false)
; CHECK-LABEL: define {{.*}}@compare_start(
; CHECK-NOT: @btree_compare_key
; CHECK: ret i32 0

; OPT-LABEL: define {{.*}}@specjit_search(
; OPT-DAG: call i32 @specjit_btree_call(
; OPT-DAG: call void @specjit_btree_save(

; WHOLE: define

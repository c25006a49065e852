; A backward scan descends by its end, and so do the guesses at later searches. The leaf is
; saved for reading from its end.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE %{no-fmgr} %{in-place}

(kernel kind=search
  (search backward=yes
    (bound strict=no)
    (bound strict=yes
      (key number=0 order=int length=8 align=8 byval=yes descending=no nulls_first=no))))

; CHECK-LABEL: define {{.*}}@specjit_search(
; CHECK: call i32 @btree_search(ptr %frame, i32 1, i1 false, i1 true, i1 true)
; CHECK-LABEL: define {{.*}}@guess_order(
; CHECK: call i32 @btree_guess_key({{.*}}, i32 1, i32 0, i32 0, i32 8, i32 8, i1 true, i1 false, i1 false)

; OPT-LABEL: define {{.*}}@specjit_search(
; OPT-DAG: call void @llvm.prefetch
; OPT-DAG: call void @specjit_btree_save({{.*}}, i1 {{.*}}true)

; WHOLE: define

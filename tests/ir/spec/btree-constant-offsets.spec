; Columns of fixed width are at constant offsets from the data, with or without a NULL bitmap.
; RUN: %{opt} | FileCheck %s %{no-fmgr} --implicit-check-not='{{@(nocache_index|specjit_btree_call)}}'

(kernel kind=search
  (search backward=no
    (bound strict=no
      (key number=0 order=int length=2 align=2 byval=yes descending=no nulls_first=no)
      (key number=1 order=oid length=4 align=4 byval=yes descending=yes nulls_first=yes)
      (key number=2 order=float length=8 align=8 byval=yes descending=no nulls_first=no))
    (bound strict=no
      (key number=0 order=int length=2 align=2 byval=yes descending=no nulls_first=no)
      (key number=1 order=oid length=4 align=4 byval=yes descending=yes nulls_first=yes)
      (key number=2 order=float length=8 align=8 byval=yes descending=no nulls_first=no))))

; CHECK-LABEL: define {{.*}}@specjit_search(
; CHECK: call void @llvm.prefetch
; CHECK: load i16, ptr %data
; CHECK: {{^}}equal1{{.*}}:
; CHECK: getelementptr {{.*}}, i64 4{{[[:space:]].*}} = load i32,
; CHECK: {{^}}equal2{{.*}}:
; CHECK: getelementptr {{.*}}, i64 8{{[[:space:]].*}} = load {{double|i64}},

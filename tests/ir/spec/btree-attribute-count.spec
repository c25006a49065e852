; A pivot's attribute count, which is in ip_posid, is read only after the first key was equal.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=search
  (search backward=no
    (bound strict=no
      (key number=0 order=int length=4 align=4 byval=yes descending=no nulls_first=no)
      (key number=1 order=int length=8 align=8 byval=yes descending=no nulls_first=no))
    (bound strict=no
      (key number=0 order=int length=4 align=4 byval=yes descending=no nulls_first=no)
      (key number=1 order=int length=8 align=8 byval=yes descending=no nulls_first=no))))

; CHECK-LABEL: define {{.*}}@compare_start(
; CHECK: %[[ORDER:.+]] = call i32 @btree_compare_key({{.*}}%offset.addr, i32 1, i32 0,
; CHECK-NEXT: %[[EQUAL:.+]] = icmp eq i32 %[[ORDER]], 0
; CHECK-NEXT: br i1 %[[EQUAL]], label %equal1, label %decided
; CHECK: {{^}}equal1:
; CHECK-NEXT: call i32 @btree_compare_key({{.*}}%offset.addr, i32 2, i32 1,

; OPT-LABEL: define {{.*}}@specjit_search(
; OPT: call void @llvm.prefetch
; OPT-NOT: ip_posid
; OPT: sext i32 %{{.+}} to i64
; OPT-NOT: ip_posid
; OPT: br i1 {{.*}}label %[[EQUAL:equal1[.a-z0-9]*]]
; OPT-NOT: ip_posid
; OPT: {{^}}[[EQUAL]]:
; OPT: %[[COUNT:ip_posid.*]] = getelementptr {{.*}}, i64 4
; OPT-NEXT: load i16, ptr %[[COUNT]]

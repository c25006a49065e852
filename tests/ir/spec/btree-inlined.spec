; The comparison is inlined in the binary search, which prefetches and calls nothing else.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(_bt_|compare_|btree_|specjit_btree_call|nocache_index)}}'

(kernel kind=search
  (search backward=no
    (bound strict=no
      (key number=0 order=int length=4 align=4 byval=yes descending=no nulls_first=no))
    (bound strict=no
      (key number=0 order=int length=4 align=4 byval=yes descending=no nulls_first=no))))

; CHECK-LABEL: define {{.*}}@specjit_search(
; CHECK: call i32 @btree_search(ptr %frame, i32 1, i1 false, i1 false, i1 false)
; CHECK-LABEL: define {{.*}}@compare_start(
; CHECK: call i32 @btree_compare_key({{.*}}, i32 1, i32 0, i32 0, i32 4, i32 4, i1 true, i1 false, i1 false)
; CHECK-LABEL: define {{.*}}@compare_end(
; CHECK: call i32 @btree_compare_key({{.*}}, i32 1, i32 0, i32 0, i32 4, i32 4, i1 true, i1 false, i1 false)

; OPT-LABEL: define {{.*}}@specjit_search(
; OPT: {{^}}[[LOOP:for\.body[.a-z0-9]*\.i]]:{{.*[[:space:]].*}}first.addr{{.*}} = phi
; OPT-COUNT-2: call void @llvm.prefetch
; OPT-NOT: {{ call }}
; OPT: %[[VALUE:.+]] = sext i32 %{{.+}} to i64
; OPT-NOT: {{ call }}
; OPT: {{icmp|call i32 @llvm\.scmp}}{{.*}}i64 {{.*}}%[[VALUE]]
; OPT-NOT: {{ call }}
; OPT: br i1 {{.*}}label %[[LOOP]]{{,|$}}

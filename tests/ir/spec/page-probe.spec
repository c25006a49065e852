; A row's keys are hashed only if the join has a filter, and a dropped row stays in the page loop.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place}

(kernel kind=scan
  (input slot=scan format=page binding=0
    (attributes count=1 length=4 align=4 byval=yes default=no)
    (attributes count=1 length=8 align=8 byval=yes default=no))
  (probe binding=1
    (join_hash
      (join_hash (bool_to_int (bool value=false)) (as_int width=int4 (column slot=scan attno=1)))
      (as_int width=int8 (column slot=scan attno=2)))))

; CHECK-LABEL: define {{.*}}@specjit_scan(
; CHECK: [[FILTERED:%.+]] = call i1 @join_is_filtered(
; CHECK-NEXT: br i1 [[FILTERED]], label %probe, label %probe.kept
; CHECK: call i64 @join_hash(
; CHECK: call i64 @join_hash(
; CHECK: call i1 @join_may_match(
; CHECK: label %probe.dropped, label %probe.kept
; CHECK: {{^}}probe.dropped:
; CHECK-NOT: {{^[a-z.]+}}:
; CHECK: br label %row.next

; OPT-LABEL: define {{.*}}@specjit_scan(
; OPT-NOT: @{{join_|hash_bytes}}
; OPT: call void @llvm.prefetch
; OPT-NOT: @{{join_|hash_bytes}}

; A row's keys are hashed only while the join has a sieve. A dropped row is counted, and the kernel
; stays in the page's loop.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(sieve_|key_hash_|hash_bytes)}}'

(kernel kind=join
  (input slot=scan format=page binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (sieve binding=1
    (key_hash_add
      (key_hash_int (as_int width=int4 (column slot=scan attno=1)))
      (key_hash_int (as_int width=int4 (column slot=scan attno=2))))))

; CHECK-LABEL: define {{.*}}@specjit_join(
; CHECK-NOT: @key_hash_
; CHECK: [[USED:%.+]] = call i1 @sieve_is_used(
; CHECK-NEXT: br i1 [[USED]], label %sieve, label %sieve.kept
; CHECK-COUNT-2: call i64 @key_hash_int(
; CHECK: [[HASH:%.+]] = call i64 @key_hash_add(
; CHECK: call i1 @sieve_passes(i64 %binding1{{[0-9]*}}, i64 [[HASH]],
; CHECK: label %sieve.dropped, label %sieve.kept
; CHECK: {{^}}sieve.dropped:
; CHECK: store i64 {{%.+}}, ptr %tally0.addr
; CHECK-NEXT: br label %row.next

; OPT-LABEL: define {{.*}}@specjit_join(

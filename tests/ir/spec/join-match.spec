; A new outer row is hashed once. A tuple whose keys differ sends the kernel on along the bucket,
; and a later call goes on from the last match. The hash of an integer is inline.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{in-place} \
; RUN:   --implicit-check-not='{{@(join_|hash_bytes|hashint|ExecScanHashBucket|ExecStore|.*FunctionCall)}}'

(kernel kind=join
  (input slot=outer format=heap binding=1
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (input slot=inner format=minimal binding=2
    (attributes count=2 length=4 align=4 byval=yes default=no))
  (match binding=0
    (join_hash (bool_to_int (bool value=false)) (as_int width=int4 (column slot=outer attno=1)))
    (int_compare test=eq
      (as_int width=int4 (column slot=outer attno=1))
      (as_int width=int4 (column slot=inner attno=1))))
  (assign attno=1 read_only=no (column slot=inner attno=2))
  (assign attno=2 read_only=no (column slot=outer attno=2)))

; CHECK-LABEL: define {{.*}}@specjit_join(
; CHECK: [[STARTS:%.+]] = call i1 @join_starts(
; CHECK-NEXT: br i1 [[STARTS]], label %match.hash, label %match.next
; CHECK: call i64 @join_hash(
; CHECK: label %match.enter, label %null.key
; CHECK: [[HERE:%.+]] = call i1 @join_enter(
; CHECK-NEXT: br i1 [[HERE]], label %match.first, label %later.batch
; CHECK: {{^}}match.next:
; CHECK: [[FOUND:%.+]] = call i1 @join_advance(
; CHECK-NEXT: br i1 [[FOUND]], label %match.compare, label %rejected
; CHECK-NOT: @join_hash(
; CHECK: call i1 @int_compare(
; CHECK: label %matched, label %match.next
; CHECK-COUNT-2: call void @assign(

; OPT-LABEL: define {{.*}}@specjit_join(
; OPT: call i32 @llvm.fshl.i32(

; The hashes of integers and floats, and the step that combines them, are arithmetic with no call.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(key_hash_|hash|uuid_hash|pg_newlocale|palloc)}}'

(kernel kind=projection
  (input slot=outer format=deformed binding=0)
  (assign attno=1 read_only=no
    (int_datum
      (key_hash_add
        (key_hash_int (as_int width=int8 (column slot=outer attno=1)))
        (key_hash_float (as_float precision=float8 (column slot=outer attno=2)))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: [[INT:%.+]] = call i64 @key_hash_int(
; CHECK: [[FLOAT:%.+]] = call i64 @key_hash_float(
; CHECK: call i64 @key_hash_add(i64 [[INT]], i64 [[FLOAT]])

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: call i32 @llvm.fshl.i32(

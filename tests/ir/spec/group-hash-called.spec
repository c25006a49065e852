; A key that only the server can hash is hashed once. The result is kept for the order of groups.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='call {{.*}}@key_hash_call('
; RUN: %{opt} | FileCheck %s --check-prefix=OPT --implicit-check-not=@group_hash

(kernel kind=projection
  (input slot=outer format=deformed binding=0)
  (assign attno=1 read_only=no
    (int_datum
      (group_hash_called binding=1 number=3 (key_hash_call binding=2 (column slot=outer attno=1))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: [[HASH:%.+]] = call i64 @key_hash_call(
; CHECK-NEXT: store i64 [[HASH]], ptr [[HELD:%[^,]+]],
; CHECK: [[LOADED:%.+]] = load i64, ptr [[HELD]],
; CHECK: call i64 @group_hash_called(i64 [[LOADED]], {{.*}}, i32 3)

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: store i32
; OPT: mul {{.*}}i128

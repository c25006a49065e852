; A group's hash is our own, and is one wide multiplication for each key that is a word.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(group_hash|hash|murmur)|mul .*i128}}'

(kernel kind=projection
  (input slot=outer format=deformed binding=0)
  (assign attno=1 read_only=no
    (int_datum
      (group_hash binding=1
        (group_hash_add
          (group_hash_word binding=1 number=0 length=2 (column slot=outer attno=1))
          (group_hash_word binding=1 number=1 length=8 (column slot=outer attno=2)))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: [[FIRST:%.+]] = call i64 @group_hash_word({{.*}}, i32 0, i32 2)
; CHECK: [[SECOND:%.+]] = call i64 @group_hash_word({{.*}}, i32 1, i32 8)
; CHECK: [[SUM:%.+]] = call i64 @group_hash_add(i64 [[FIRST]], i64 [[SECOND]])
; CHECK: call i64 @group_hash(i64 [[SUM]],

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: and i64 %{{.+}}, 65535
; OPT-COUNT-2: mul {{.*}}i128

; A key of any other type is hashed by its own function, unless it is NULL.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=projection
  (input slot=outer format=deformed binding=0)
  (assign attno=1 read_only=no (int_datum (key_hash_call binding=1 (column slot=outer attno=1)))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: {{^}}key_hash_call.notnull:
; CHECK-NOT: br label
; CHECK: call i64 @key_hash_call({{.*}}, i64 %binding1)

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: call i64 @FunctionCall1Coll(

; Strings and uuids are hashed by the server's function for bytes, without the function manager or a
; look-up of a collation. Each key's hash is mixed into that of the keys before it.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT \
; RUN:   --implicit-check-not='{{@(join_|hashtext|hashbpchar|uuid_hash|pg_newlocale)}}'

(kernel kind=join
  (input slot=outer format=deformed binding=0)
  (input slot=inner format=deformed binding=0)
  (match binding=0
    (join_hash_bytes of=uuid
      (join_hash_bytes of=bpchar
        (join_hash_bytes of=text (bool_to_int (bool value=false)) (column slot=outer attno=1))
        (column slot=outer attno=2))
      (column slot=outer attno=3))
    (text_equal of=text (column slot=outer attno=1) (column slot=inner attno=1))
    (text_equal of=bpchar (column slot=outer attno=2) (column slot=inner attno=2))
    (uuid_compare test=eq (column slot=outer attno=3) (column slot=inner attno=3))))

; CHECK-LABEL: define {{.*}}@specjit_join(
; CHECK: call i64 @join_hash_bytes({{.*}}, i32 0)
; CHECK: call i64 @join_hash_bytes({{.*}}, i32 1)
; CHECK: call i64 @join_hash_bytes({{.*}}, i32 2)
; CHECK: call i1 @join_advance(
; CHECK-COUNT-3: label %matched{{[0-9]*}}, label %match.next

; OPT-LABEL: define {{.*}}@specjit_join(
; OPT-COUNT-2: call i32 @hash_bytes(
; OPT: call i32 @hash_bytes({{.*}}, i32 {{(noundef )?}}16)

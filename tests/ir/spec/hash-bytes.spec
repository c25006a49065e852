; Strings, uuids and numerics are hashed inline: with no call of the server's function for bytes, no
; function manager, and no look-up of a collation.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(key_hash_|hash|murmur|uuid_hash|pg_newlocale|palloc)}}'

(kernel kind=projection
  (input slot=outer format=deformed binding=0)
  (assign attno=1 read_only=no (int_datum (key_hash_string of=text (column slot=outer attno=1))))
  (assign attno=2 read_only=no (int_datum (key_hash_string of=bpchar (column slot=outer attno=2))))
  (assign attno=3 read_only=no (int_datum (key_hash_uuid (column slot=outer attno=3))))
  (assign attno=4 read_only=no (int_datum (key_hash_numeric (column slot=outer attno=4)))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call i64 @key_hash_string({{.*}}, i32 0)
; CHECK: call i64 @key_hash_string({{.*}}, i32 1)
; CHECK: call i64 @key_hash_uuid(
; CHECK: call i64 @key_hash_numeric(

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: call i32 @llvm.fshl.i32(

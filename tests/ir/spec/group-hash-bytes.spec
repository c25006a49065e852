; A string is hashed where it lies. One that would have to be detoasted is handed back.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(group_hash|hash_|specjit_detoast|pg_detoast|palloc|memcpy)}}'

(kernel kind=projection
  (input slot=outer format=deformed binding=0)
  (assign attno=1 read_only=no
    (int_datum (group_hash_bytes binding=1 number=0 of=text (column slot=outer attno=1)))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: [[OK:%.+]] = call i1 @group_hash_bytes(
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: mul {{.*}}i128

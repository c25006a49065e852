; In binary, a fixed-width value is swapped and stored, with no call of an encoder.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@specjit_(encode|escape)}}'

(kernel kind=copy
  (input slot=outer format=deformed binding=0)
  (field binding=1 as=int8 binary=yes escaped=no (column slot=outer attno=1))
  (field binding=2 as=uuid binary=yes escaped=no (column slot=outer attno=2)))

; CHECK-COUNT-2: call void @field({{.*}}, i1 true, i1 false)

; OPT-LABEL: define {{.*}}@specjit_copy(
; OPT: call i64 @llvm.bswap.i64(

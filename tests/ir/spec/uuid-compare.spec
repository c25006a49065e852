; UUIDs are compared as two big-endian words, not by memcmp.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} --implicit-check-not=@memcmp

(kernel kind=qual
  (input slot=scan format=deformed binding=0)
  (require
    (uuid_compare test=lt (column slot=scan attno=1) (column slot=scan attno=2))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call {{.*}}@uuid_compare(

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: @llvm.bswap.i{{64|128}}(

; A numeric of known scale is read in place and compared as an integer.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{in-place} %{no-fmgr}

(kernel kind=qual
  (input slot=scan format=deformed binding=0)
  (require
    (fixed_compare test=gt wide=no
      (fixed_unpack scale=2 wide=no (column slot=scan attno=1))
      (fixed_constant binding=1 scale=2 wide=no))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call i1 @fixed_unpack(i64 %{{.+}}, i32 2, i1 false,
; CHECK: call void @fixed_constant(i64 %binding1, i32 2, i1 false,
; CHECK: call {{.*}}@fixed_compare(

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: %binding1 = load i64
; OPT: icmp s{{gt|lt|le|ge}} i64
; OPT: ret i32

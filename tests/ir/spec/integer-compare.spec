; The test is an immediate, so one comparison is left. The constant is read from a binding.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} --implicit-check-not=switch

(kernel kind=qual
  (input slot=scan format=deformed binding=0)
  (require
    (int_compare test=gt
      (as_int width=int4 (column slot=scan attno=1))
      (as_int width=int4 (constant binding=1)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: [[CONSTANT:%.+]] = call i64 @as_int(i64 %binding1, i32 1)
; CHECK: call i1 @int_compare(i64 %{{.+}}, i64 [[CONSTANT]], i32 4)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: %binding1 = load i64, {{.*}}!invariant.load
; OPT: icmp s{{gt|lt|le|ge}} i{{32|64}} %{{.+}}, %
; OPT-NOT: call
; OPT: ret i32

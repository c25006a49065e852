; Trimming a bpchar's trailing spaces is a direct call of the server's function, and cannot fail.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT --implicit-check-not=@bpchar_trim

(kernel kind=projection
  (input slot=outer format=deformed binding=0)
  (assign attno=1 read_only=no (bpchar_trim (column slot=outer attno=1))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call i64 @bpchar_trim(

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: call i64 @DirectFunctionCall1Coll({{.*}}@rtrim1,

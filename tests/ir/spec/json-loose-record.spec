; The fields of a ROW that is only made into JSON are stored where the builder reads them. No tuple is formed.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT --implicit-check-not='{{call [^@]*@([^l]|l[^l])}}'

(kernel kind=qual
  (input slot=outer format=deformed binding=0)
  (require
    (loose_field binding=1 number=1
      (loose_field binding=1 number=0 (bool value=true) (constant binding=2) (bool value=false))
      (constant binding=3)
      (bool value=true))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call i1 @loose_field({{.*}}, i32 0)
; CHECK: call i1 @loose_field({{.*}}, i32 1)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: store i8 0
; OPT: store i8 1

; LIKE '%a%' tries sixteen places at a time.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=qual
  (require
    (text_like binding=0 prefix=no middles=yes suffix=no (as_slice lazy=no (constant binding=1)))))

; CHECK: call i1 @text_like({{.*}}, i1 false, i1 true, i1 false)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-NOT: @text{{_?}}like
; OPT: icmp eq <16 x i8>
; OPT: @llvm.cttz

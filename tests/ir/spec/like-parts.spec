; LIKE 'a%b%c' compares both ends, and searches between them.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=qual
  (require
    (text_like binding=0 prefix=yes middles=yes suffix=yes (as_slice lazy=no (constant binding=1)))))

; CHECK: call i1 @text_like({{.*}}, i1 true, i1 true, i1 true)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-NOT: @text{{_?}}like
; OPT: icmp eq <16 x i8>
; OPT: @llvm.cttz

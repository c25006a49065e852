; LIKE '%a' compares the end, and has no search loop.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=qual
  (require
    (text_like binding=0 prefix=no middles=no suffix=yes (as_slice lazy=no (constant binding=1)))))

; CHECK: call i1 @text_like({{.*}}, i1 false, i1 false, i1 true)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-NOT: {{@text_?like|@llvm.cttz}}

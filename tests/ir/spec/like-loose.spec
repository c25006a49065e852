; ILIKE '%a%' sets the bits that it ignores and tries sixteen places at a time, with no copy in
; lower case. Only a string that is not plain ASCII goes to the server's function.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(palloc|specjit_text_datum|specjit_change_case|text_like)}}'

(kernel kind=qual
  (require
    (text_like_loosely binding=0 prefix=no middles=yes suffix=no
      (as_slice lazy=no (constant binding=1)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call void @as_slice(i64 %binding1, i1 false, ptr [[TEXT:%.+]])
; CHECK: call i1 @text_like_loosely(ptr [[TEXT]], i64 %binding0, i1 false, i1 true, i1 false)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-DAG: [[FOLDED:%.+]] = or <16 x i8>
; OPT-DAG: icmp eq <16 x i8> {{.*}}[[FOLDED]]
; OPT-DAG: call {{.*}}@llvm.cttz
; OPT-DAG: call {{.*}}@specjit_like_by_server(

; WHOLE-LABEL: define {{.*}}@specjit_qual(

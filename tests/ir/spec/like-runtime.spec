; A regular expression, and a LIKE pattern that varies, are matched by the library. It takes the
; string where it lies, and the two share one reading of it.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='call {{.*}}@as_slice('
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(palloc|specjit_text_datum|pg_reg|RE_)}}'

(kernel kind=qual
  (require (text_matches binding=0 (as_slice lazy=no (constant binding=1))))
  (require
    (text_like_varying binding=2
      (as_slice lazy=no (constant binding=1))
      (as_slice lazy=no (constant binding=3)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call void @as_slice(i64 %binding1, i1 false, ptr [[TEXT:%.+]])
; CHECK: call i1 @text_matches(ptr [[TEXT]], i64 %binding0)
; CHECK: call void @as_slice(i64 %binding3, i1 false, ptr [[PATTERN:%.+]])
; CHECK: call i1 @text_like_varying(ptr [[TEXT]], ptr [[PATTERN]], i64 %binding2)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-DAG: call {{.*}}@specjit_regex_matches(
; OPT-DAG: call {{.*}}@specjit_like_varying(

; WHOLE-LABEL: define {{.*}}@specjit_qual(

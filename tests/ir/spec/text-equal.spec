; Text is compared as bytes, with no look-up of a collation. The server's function is called only
; for a value that is compressed or out of line.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE --implicit-check-not='{{@(palloc|pg_newlocale)}}'

(kernel kind=qual
  (input slot=scan format=deformed binding=0)
  (require
    (text_equal of=text (column slot=scan attno=1) (constant binding=1)))
  (require
    (text_equal of=bpchar (column slot=scan attno=2) (constant binding=2))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call i1 @text_equal(i64 %{{.+}}, i64 %binding1, i32 0)
; CHECK: call i1 @text_equal(i64 %{{.+}}, i64 %binding2, i32 1)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-DAG: call i64 @DirectFunctionCall2Coll({{.*}}@texteq,
; OPT-DAG: call i64 @DirectFunctionCall2Coll({{.*}}@bpchareq,
; OPT-DAG: call i32 @{{bcmp|memcmp}}(

; WHOLE: define

; The last of 1,600 integers is at a constant offset. With NULLs, it is reached by a loop.
; RUN: %{opt} | awk 'END { print NR; exit NR > 300 }'
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=qual
  (input slot=scan format=heap binding=0
    (attributes count=1600 length=4 align=4 byval=yes default=no))
  (require
    (int_compare test=eq
      (as_int width=int4 (column slot=scan attno=1600))
      (as_int width=int4 (constant binding=1)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: {{^}}dense:
; CHECK-NEXT: @deform_fetch(ptr %data, i64 6396,
; CHECK: {{^}}not.dense:
; CHECK: @deform_skip(

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-DAG: getelementptr {{.*}}, i64 6396
; OPT-DAG: call i64 @specjit_skip_attributes(

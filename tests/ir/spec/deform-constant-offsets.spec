; With no NULLs, a column after fixed-width ones is one load: no null bit is tested, and the columns
; before it are not read. Here bool, int2, int8, int8 and int4 are at 0, 2, 8, 16 and 24.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=@slot_set
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=qual
  (input slot=scan format=heap binding=0
    (attributes count=1 length=1 align=1 byval=yes default=no)
    (attributes count=1 length=2 align=2 byval=yes default=no)
    (attributes count=2 length=8 align=8 byval=yes default=no)
    (attributes count=1 length=4 align=4 byval=yes default=no))
  (require
    (int_compare test=eq
      (as_int width=int4 (column slot=scan attno=5))
      (as_int width=int4 (constant binding=1)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: {{^}}dense:
; CHECK-NEXT: %scan5{{[0-9]*}} = call i64 @deform_fetch(ptr %data, i64 24, i32 4, i1 true)
; CHECK-NOT: call
; CHECK: {{^}}not.dense:
; CHECK: call {{.*}}@deform_presence(

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: {{^}}dense:
; OPT-NOT: {{ (and|br|call) }}
; OPT: [[ADDRESS:%[^ ]+]] = getelementptr {{.*}}, i64 24
; OPT-NOT: {{ (and|call) }}
; OPT: load i32, ptr [[ADDRESS]]

; What searches or orders strings that have been read neither copies them nor calls the server.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(palloc|specjit_text_datum|varstr_cmp)}}'

(kernel kind=qual
  (require
    (int_to_bool
      (slice_position
        (as_slice lazy=no (constant binding=0))
        (as_slice lazy=no (constant binding=1)))))
  (require
    (slice_compare test=lt
      (slice_trim prefix=yes suffix=no
        (slice_field
          (as_slice lazy=no (constant binding=0))
          (as_slice lazy=no (constant binding=1))
          (as_int width=int4 (constant binding=2)))
        (as_slice lazy=no (constant binding=1)))
      (as_slice lazy=no (constant binding=0)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call void @as_slice(i64 %binding0, i1 false, ptr [[A:%.+]])
; CHECK: call void @as_slice(i64 %binding1, i1 false, ptr [[B:%.+]])
; CHECK: call i64 @slice_position(ptr [[A]], ptr [[B]])
; CHECK: call void @slice_field(ptr [[A]], ptr [[B]], i64 %{{.+}}, ptr [[FIELD:%.+]])
; CHECK: call void @slice_trim(ptr [[FIELD]], ptr [[B]], i1 true, i1 false, ptr [[TRIMMED:%.+]])
; CHECK: call i1 @slice_compare(ptr [[TRIMMED]], ptr [[A]], i32 2)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-DAG: call ptr @specjit_find(
; OPT-DAG: call void @specjit_split_part(
; OPT-DAG: call void @specjit_trim(

; WHOLE-LABEL: define {{.*}}@specjit_qual(

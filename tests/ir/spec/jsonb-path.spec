; The steps of a path make no jsonb. Only the value that leaves the kernel is copied.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(palloc|[a-zA-Z]*Jsonb|specjit_text_datum)}}'

(kernel kind=projection
  (assign attno=1 read_only=no
    (jsonb_datum
      (jsonb_element strict=no
        (jsonb_field (jsonb_root (constant binding=0)) (as_slice lazy=no (constant binding=1)))
        (as_int width=int4 (constant binding=2))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call void @jsonb_root(i64 %binding0, ptr [[ROOT:%.+]])
; CHECK: call void @jsonb_field(ptr [[ROOT]], ptr %{{[^,]+}}, ptr [[FIELD:%[^,]+]],
; CHECK: call void @jsonb_element(ptr [[FIELD]], i64 %{{[^,]+}}, i1 false, ptr %
; CHECK: call i64 @jsonb_datum(

; An object with many keys is searched by the library.
; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-DAG: call i32 @specjit_jsonb_find_key(
; OPT-DAG: call i64 @specjit_jsonb_datum(

; WHOLE-LABEL: define {{.*}}@specjit_projection(

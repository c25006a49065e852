; A jsonb that three tests use is detoasted once, and the text of ->> is compared where it lies.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='call {{.*}}@jsonb_root('
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(palloc|specjit_text_datum|specjit_jsonb_datum)}}'

(kernel kind=qual
  (input slot=scan format=deformed binding=0)
  (require
    (jsonb_has (jsonb_root (column slot=scan attno=1)) (as_slice lazy=yes (constant binding=1))))
  (require
    (text_like binding=2 prefix=yes middles=no suffix=no
      (jsonb_text
        (jsonb_field
          (jsonb_root (column slot=scan attno=1))
          (as_slice lazy=yes (constant binding=1))))))
  (require
    (jsonb_includes
      (jsonb_root (column slot=scan attno=1))
      (jsonb_element strict=yes
        (jsonb_root (column slot=scan attno=1))
        (as_int width=int4 (constant binding=3))))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call void @jsonb_root(
; CHECK: call i1 @jsonb_has(ptr [[ROOT:%[^,]+]],
; CHECK: call void @jsonb_field(ptr [[ROOT]],
; CHECK: call void @jsonb_text(
; CHECK: call i1 @jsonb_includes(ptr [[ROOT]],

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-DAG: call {{.*}}@specjit_jsonb_has(
; OPT-DAG: call {{.*}}@specjit_jsonb_text(
; OPT-DAG: call {{.*}}@specjit_jsonb_includes(

; The key is lazy only so that the one detoasting here is the jsonb's.
; WHOLE-LABEL: define {{.*}}@specjit_qual(
; WHOLE: call ptr @pg_detoast_datum
; WHOLE-NOT: call ptr @pg_detoast_datum

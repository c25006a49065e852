; A string is read as a number or a boolean where it lies, with no C string and no input function.
; An unusual spelling is handed back.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(palloc|text_to_cstring|specjit_text_datum|specjit_fixed_pack)}}'

(kernel kind=qual
  (require (slice_to_bool (as_slice lazy=no (constant binding=0))))
  (require
    (int_to_bool
      (fixed_to_int width=int4 (slice_to_fixed scale=0 (as_slice lazy=no (constant binding=1)))))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: [[IS_BOOL:%.+]] = call i1 @slice_to_bool(
; CHECK-NEXT: br i1 [[IS_BOOL]], label %{{.+}}, label %hand.back
; CHECK: [[IS_NUMBER:%.+]] = call i1 @slice_to_fixed(ptr %{{.+}}, i32 0,
; CHECK-NEXT: br i1 [[IS_NUMBER]], label %{{.+}}, label %hand.back

; "true" is compared as one word.
; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-DAG: {{i64 .*}}1702195828
; OPT-DAG: call {{.*}}@specjit_fixed_parse(

; WHOLE-LABEL: define {{.*}}@specjit_qual(

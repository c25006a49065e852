; (j ->> 'k')::int reads the stored number. It makes no text, and parses only a JSON string.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(palloc|numeric_|specjit_(jsonb_text|text_datum|fixed_pack))}}'

(kernel kind=projection
  (assign attno=1 read_only=no
    (int_datum
      (fixed_to_int width=int4
        (jsonb_number scale=0 textual=yes
          (jsonb_field
            (jsonb_root (constant binding=0))
            (as_slice lazy=no (constant binding=1))))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: [[OK:%.+]] = call i1 @jsonb_number(ptr %{{.+}}, i32 0, i1 true,
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: call {{.*}}@specjit_fixed_parse(

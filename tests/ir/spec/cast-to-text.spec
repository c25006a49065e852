; A cast to text calls its type's encoder, and neither an output nor an input function.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=projection
  (assign attno=1 read_only=no (cast_to_text binding=0 as=uuid (constant binding=1))))

; CHECK: call i64 @cast_to_text(

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-NOT: @cast_to_text
; OPT: call {{.*}}@specjit_encode_uuid(
; OPT: call {{.*}}@cstring_to_text_with_len(

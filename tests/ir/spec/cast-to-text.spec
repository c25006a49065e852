; A cast to text calls its type's encoder, which writes straight into the result. The server's output
; function is called only if the encoder declines, and an input function never.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=projection
  (assign attno=1 read_only=no (cast_to_text binding=0 as=uuid (constant binding=1))))

; CHECK: call i64 @cast_to_text(

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-NOT: @cast_to_text
; OPT: call {{.*}}@palloc(
; OPT: [[WRITTEN:%.*]] = call {{.*}}@specjit_encode_uuid(
; OPT-NEXT: br i1 [[WRITTEN]]
; OPT: call {{.*}}@specjit_cast_by_server(

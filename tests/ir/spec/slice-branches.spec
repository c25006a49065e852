; CASE and COALESCE choose between slices, and copy no string to do so.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=@slice_datum
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(palloc|specjit_text_datum)|alloca}}'

(kernel kind=qual
  (require
    (slice_to_bool
      (coalesce
        (case (flag binding=0) (as_slice lazy=no (constant binding=1)) (null type=slice))
        (as_slice lazy=no (constant binding=2))))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call void @as_slice(i64 %binding1,
; CHECK: call void @as_slice(i64 %binding2,
; CHECK: call i1 @slice_to_bool(

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: phi ptr

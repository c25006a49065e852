; A row that is read back from a batch is not hashed again. If it must wait once more, it is copied as
; it is stored, and not deformed.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=@deform_ --implicit-check-not=@form_put
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(saved_hash|form_|probe_)}}'

(kernel kind=join
  (passed)
  (defer binding=0 (saved_hash binding=1) (evaluate (form_as_stored binding=2))))

; CHECK-LABEL: define {{.*}}@specjit_join(
; CHECK: [[HASH:%.+]] = call i64 @saved_hash(
; CHECK: label %later.batch, label %this.batch
; CHECK: [[COPIED:%.+]] = call i1 @form_as_stored(ptr %frame, i64 %binding2,
; CHECK-NEXT: br i1 [[COPIED]], label %{{.+}}, label %replay
; CHECK: call void @probe_defer({{.*}}, i64 [[HASH]])

; OPT-LABEL: define {{.*}}@specjit_join(
; OPT: call {{.*}}@specjit_copy_row(
; OPT: call void @specjit_defer(

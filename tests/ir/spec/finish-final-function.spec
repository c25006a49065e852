; Any other result is one call of the library, however often it is read.
; RUN: %{llvm} | FileCheck %s --implicit-check-not='{{hand\.back|call void @finished_aggregate}}'
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{call .*@(finished_|specjit_finish_)aggregate}}'

(kernel kind=finish
  (evaluate (finished_aggregate binding=0 number=3))
  (require (bool_not (is_null (finished_aggregate binding=0 number=3))))
  (assign attno=1 read_only=no (finished_aggregate binding=0 number=3)))

; CHECK-LABEL: define {{.*}}@specjit_finish(
; CHECK: call void @finished_aggregate(i64 %{{.+}}, i32 3,

; OPT-LABEL: define {{.*}}@specjit_finish(
; OPT: call i64 @specjit_finish_aggregate(ptr {{.*}}, i32 {{(noundef )?}}3,

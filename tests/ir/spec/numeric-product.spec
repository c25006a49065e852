; A product that may be too long for a fixed is never held as one: it is rounded, made into a
; numeric or summed from its factors.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@specjit_(wide_multiply|fixed_pack)}}'

(kernel kind=transition
  (evaluate
    (product_round places=2 truncate=no
      (fixed_constant binding=0 scale=18 wide=yes)
      (fixed_constant binding=1 scale=18 wide=yes)))
  (evaluate
    (product_pack (constant binding=2) (constant binding=2)))
  (aggregate fallback=rest
    (transition number=0
      (product_sum scale=36
        (fixed_constant binding=0 scale=18 wide=yes)
        (fixed_constant binding=1 scale=18 wide=yes)))))

; CHECK-LABEL: define {{.*}}@specjit_transition(
; CHECK: call i1 @product_round(ptr [[A:%[^,]+]], ptr [[B:%[^,]+]], i32 2, i1 false, ptr %{{.+}})
; CHECK: call i1 @product_pack(i64 [[FACTOR:%[^,]+]], i64 [[FACTOR]],
; CHECK: call i1 @product_sum_advance(ptr %{{.+}}, ptr [[A]], ptr [[B]], i32 36)

; OPT-LABEL: define {{.*}}@specjit_transition(
; OPT-DAG: call {{.*}}@specjit_product_round(
; OPT-DAG: call {{.*}}@specjit_product_pack(
; OPT-DAG: mul {{.*}}i128

; WHOLE-LABEL: define {{.*}}@specjit_transition(

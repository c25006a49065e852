; Intervals are compared as 128-bit integers. Their arithmetic calls nothing but palloc.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} --implicit-check-not=@interval_

(kernel kind=qual
  (require (interval_compare test=lt (constant binding=0) (constant binding=1)))
  (require
    (int_to_bool
      (interval_length
        (interval_add subtract=yes
          (constant binding=0)
          (interval_repeat (constant binding=1) (as_int width=int4 (constant binding=2))))))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call i1 @interval_compare(i64 %binding0, i64 %binding1, i32 2)
; CHECK: [[REPEATED:%.+]] = call i1 @interval_repeat(i64 %binding1,
; CHECK-NEXT: br i1 [[REPEATED]], label %{{.+}}, label %hand.back
; CHECK: [[ADDED:%.+]] = call i1 @interval_add(i64 %binding0, i64 %{{.+}}, i1 true,
; CHECK-NEXT: br i1 [[ADDED]], label %{{.+}}, label %hand.back
; CHECK: call i1 @interval_length(

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: mul {{.*}}i128 %{{.+}}, 86400000000
; OPT: icmp s{{[lg][te]}} i128
; OPT: @llvm.smul.with.overflow.i64(
; OPT: @llvm.ssub.with.overflow.i64(

; floor and sqrt are LLVM's own, and a cast between a numeric and a float makes no numeric or text.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(llvm.(ceil|rint|trunc)|sqrt|strtod|specjit_fixed_pack)}}'

(kernel kind=projection
  (assign attno=1 read_only=no
    (int_datum
      (fixed_to_int width=int8
        (float_to_fixed precision=float8
          (float_round toward=down
            (float_root
              (fixed_to_float precision=float8
                (fixed_unpack scale=2 wide=no (constant binding=0))))))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: [[FLOAT:%.+]] = call double @fixed_to_float(
; CHECK: [[OK:%.+]] = call i1 @float_root(double [[FLOAT]],
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back
; CHECK: [[ROUNDED:%.+]] = call double @float_round(double %{{.+}}, i32 0)
; CHECK: call i1 @float_to_fixed(double [[ROUNDED]],

; The scale is known, so the divisor is a constant.
; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-DAG: fdiv double %{{.+}}, 1.000000e+02
; OPT-DAG: call double @llvm.sqrt.f64(
; OPT-DAG: call double @llvm.floor.f64(
; OPT-DAG: call {{.*}}@specjit_fixed_of_float(

; WHOLE-LABEL: define {{.*}}@specjit_projection(

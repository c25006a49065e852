; A quotient, a remainder, ceil and sign pass scaled integers to each other, and make no numeric.
; A remainder of 64-bit operands is one instruction.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@specjit_fixed_pack|[su](div|rem) i128}}'

(kernel kind=projection
  (assign attno=1 read_only=no
    (int_datum
      (fixed_to_int width=int4
        (fixed_sign
          (fixed_whole toward=up
            (fixed_divide
              (fixed_modulo
                (fixed_unpack scale=2 wide=no (constant binding=0))
                (fixed_constant binding=1 scale=2 wide=no))
              (fixed_constant binding=2 scale=0 wide=no))))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call i1 @fixed_modulo({{.*}}, ptr [[REMAINDER:%.+]])
; CHECK: [[OK:%.+]] = call i1 @fixed_divide(ptr [[REMAINDER]], {{.*}}, ptr [[QUOTIENT:%.+]])
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back
; CHECK: call void @fixed_whole(ptr [[QUOTIENT]], i32 1, ptr [[ROUNDED:%.+]])
; CHECK: call void @fixed_sign(ptr [[ROUNDED]],

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-DAG: srem i64
; OPT-DAG: call {{.*}}@specjit_fixed_divide(

; WHOLE-LABEL: define {{.*}}@specjit_projection(

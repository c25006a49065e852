; A chain of casts, signs and rounding makes one numeric, at its end.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} --implicit-check-not=@pg_detoast

(kernel kind=projection
  (input slot=scan format=deformed binding=0)
  (assign attno=1 read_only=no
    (fixed_pack
      (fixed_limit digits=9
        (fixed_round places=1 truncate=no wide=no
          (fixed_negate wide=no
            (fixed_abs wide=no (fixed_unpack scale=2 wide=no (column slot=scan attno=1))))))))
  (assign attno=2 read_only=no
    (int_datum
      (fixed_to_int width=int4
        (int_to_fixed (as_int width=int8 (column slot=scan attno=2)))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK-NOT: @fixed_pack
; CHECK: call {{.*}}@fixed_abs(
; CHECK: call {{.*}}@fixed_negate(
; CHECK: call {{.*}}@fixed_round(
; CHECK: call {{.*}}@fixed_limit(
; CHECK: call {{.*}}@fixed_pack(
; CHECK: call {{.*}}@int_to_fixed(
; CHECK: call {{.*}}@fixed_to_int(
; CHECK-NOT: call {{.*}}@fixed_pack

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: {{[su]div i64 .*, 10$}}

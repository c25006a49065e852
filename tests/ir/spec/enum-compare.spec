; Labels with even numbers are compared as integers, and only others by the type's cache. A branch
; that has hand_back is one way out of the kernel, with no call.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} --implicit-check-not='{{@(enum_|hand_back)}}'

(kernel kind=projection
  (assign attno=1 read_only=no
    (case
      (enum_compare binding=0 test=lt (as_oid (constant binding=1)) (as_oid (constant binding=2)))
      (constant binding=1)
      (hand_back))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call i1 @enum_compare(i64 %{{.+}}, i64 %{{.+}}, i64 %binding0, i32 2)
; CHECK: [[OK:%.+]] = call i1 @hand_back(
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: [[EITHER:%.+]] = or i64
; OPT: and i64 [[EITHER]], 1
; OPT: call i32 @compare_values_of_enum(

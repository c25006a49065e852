; A prefix is compared where it lies. The server's only call is for a string that is toasted, or may end
; inside a character.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT --implicit-check-not='{{call .*@(palloc|DirectFunctionCall)}}'

(kernel kind=qual
  (require
    (slice_starts_with
      (as_slice lazy=yes (constant binding=0))
      (as_slice lazy=no (constant binding=1)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call void @as_slice(i64 %binding0, i1 true, ptr [[A:%.+]])
; CHECK: call void @as_slice(i64 %binding1, i1 false, ptr [[B:%.+]])
; CHECK: call i1 @slice_starts_with(ptr [[A]], ptr [[B]])

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: call i64 @DirectFunctionCall2Coll({{.*}}@text_starts_with

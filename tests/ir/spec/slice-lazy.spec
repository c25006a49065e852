; A lazy slice is never detoasted. A toasted value goes as it is to the server's function, which
; may not need all of it.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll %{in-place}

(kernel kind=qual
  (require
    (slice_compare test=ne
      (as_slice lazy=yes (constant binding=0))
      (as_slice lazy=yes (constant binding=1))))
  (require (int_to_bool (slice_length of=bpchar (as_slice lazy=yes (constant binding=0))))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call void @as_slice(i64 %binding0, i1 true, ptr [[A:%.+]])
; CHECK: call void @as_slice(i64 %binding1, i1 true, ptr [[B:%.+]])
; CHECK: call i1 @slice_compare(ptr [[A]], ptr [[B]], i32 1)
; CHECK-NOT: @as_slice
; CHECK: call i64 @slice_length(ptr [[A]], i32 1)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-DAG: call i64 @DirectFunctionCall2Coll({{.*}}@texteq,
; OPT-DAG: call i64 @DirectFunctionCall1Coll({{.*}}@bpcharlen,

; WHOLE-LABEL: define {{.*}}@specjit_qual(

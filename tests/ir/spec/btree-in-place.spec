; Uuids, numerics and text are compared in place. The runtime has only ties between numerics'
; leading digits, and compressed values.
; RUN: %{opt} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=WHOLE %{no-fmgr} %{in-place}

(kernel kind=search
  (search backward=no
    (bound strict=no
      (key number=0 order=uuid length=16 align=1 byval=no descending=no nulls_first=no)
      (key number=1 order=numeric length=-1 align=4 byval=no descending=no nulls_first=no)
      (key number=2 order=bytes length=-1 align=4 byval=no descending=no nulls_first=no))
    (bound strict=no
      (key number=0 order=uuid length=16 align=1 byval=no descending=no nulls_first=no)
      (key number=1 order=numeric length=-1 align=4 byval=no descending=no nulls_first=no)
      (key number=2 order=bytes length=-1 align=4 byval=no descending=no nulls_first=no))))

; CHECK-LABEL: define {{.*}}@specjit_search(
; CHECK: call void @llvm.prefetch
; CHECK-NOT: @specjit_
; CHECK: icmp {{.*}}i128
; CHECK: {{^}}equal1{{.*}}:
; CHECK-NOT: @specjit_btree_call
; CHECK: call i32 @specjit_packed_order(
; CHECK: {{^}}equal2{{.*}}:
; CHECK-DAG: call i64 @llvm.bswap.i64(
; CHECK-DAG: call i32 @specjit_btree_call(

; WHOLE: define

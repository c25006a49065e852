; The last of 1,600 varlenas is reached by a loop in the library, so the code stays bounded.
; It is within a few lines of the code for half as many.
; RUN: sed s/=1600/=800/ %s | specjit-compile --emit=llvm-opt -o %t.half
; RUN: %{opt} -o %t.whole
; RUN: sh -c 'test $(wc -l < %t.whole) -lt $(($(wc -l < %t.half) + 20))'
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT

(kernel kind=qual
  (input slot=scan format=heap binding=0
    (attributes count=1600 length=-1 align=4 byval=no default=no))
  (require (is_null (column slot=scan attno=1600))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: {{^}}dense:
; CHECK: @deform_skip({{.*}}, i32 1599)
; CHECK: {{^}}not.dense:
; CHECK-NOT: @deform_start
; CHECK: @deform_skip({{.*}}, i32 1, i32 1599)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT: call i64 @specjit_skip_attributes(

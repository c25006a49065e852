; A range's bounds are read where they lie, with no type cache. An array is searched by the library.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(range_|specjit_range|lookup_type_cache|deconstruct_array)}}'

(kernel kind=qual
  (require (range_has width=int4 (constant binding=0) (as_int width=int4 (constant binding=1))))
  (require (range_includes width=int8 any=yes (constant binding=2) (constant binding=3)))
  (require (array_has binding=4 (constant binding=1) (bool value=false) (constant binding=5)))
  (require (array_includes binding=4 any=no (constant binding=5) (constant binding=6))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: [[READ:%.+]] = call i1 @range_has(i64 %binding0,
; CHECK-NEXT: br i1 [[READ]], label %{{.+}}, label %hand.back
; CHECK: [[BOTH_READ:%.+]] = call i1 @range_includes(i64 %binding2, i64 %binding3, i32 {{[0-9]+}}, i1 true,
; CHECK-NEXT: br i1 [[BOTH_READ]], label %{{.+}}, label %hand.back
; CHECK: call void @array_has(i64 %binding1, i1 false, i64 %binding5, i64 %binding4,
; CHECK: call i1 @array_includes(i64 %binding5, i64 %binding6, i64 %binding4{{[0-9]*}}, i1 false)

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-DAG: call {{.*}}@specjit_array_has(
; OPT-DAG: call {{.*}}@specjit_array_includes(

; WHOLE-LABEL: define {{.*}}@specjit_qual(

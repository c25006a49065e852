; Slices pass from one function to the next with no datum between them. || allocates its result
; with a header, so making a datum of that copies nothing.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} --implicit-check-not='call {{.*}}@palloc('

(kernel kind=projection
  (assign attno=1 read_only=no
    (slice_datum
      (slice_concat
        (slice_md5 binding=0
          (slice_case binding=1
            (slice_replace
              (as_slice lazy=no (constant binding=2))
              (as_slice lazy=no (constant binding=3))
              (as_slice lazy=no (constant binding=4)))))
        (as_slice lazy=no (constant binding=2))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call void @slice_replace(ptr [[TEXT:%[^,]+]], {{.*}}, ptr [[REPLACED:%.+]])
; CHECK: call void @slice_case(ptr [[REPLACED]], i64 %binding1, ptr [[CASED:%.+]])
; CHECK: call void @slice_md5(ptr [[CASED]], i64 %binding0, ptr [[DIGEST:%.+]])
; CHECK: call void @slice_concat(ptr [[DIGEST]], ptr [[TEXT]], ptr [[JOINED:%.+]])
; CHECK: call i64 @slice_datum(ptr [[JOINED]])

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-NOT: @specjit_text_datum
; OPT: call void @specjit_replace(
; OPT: call void @specjit_change_case(
; OPT: call void @specjit_md5(
; OPT: call ptr @palloc(

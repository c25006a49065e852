; A part of a plain string is a pointer and a length, so a chain of them copies nothing. For any
; other string, each calls the server's function.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=@slice_datum
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll \
; RUN:   --implicit-check-not='{{@(palloc|slice_|llvm.memcpy|text_left)}}'

(kernel kind=projection
  (assign attno=1 read_only=no
    (int_datum
      (slice_length of=text
        (slice_end suffix=yes
          (slice_rest
            (slice_substring
              (as_slice lazy=yes (constant binding=0))
              (as_int width=int4 (constant binding=1))
              (as_int width=int4 (constant binding=2)))
            (as_int width=int4 (constant binding=3)))
          (as_int width=int4 (constant binding=4)))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call void @as_slice(i64 %binding0, i1 true, ptr [[TEXT:%.+]])
; CHECK: call void @slice_substring(ptr [[TEXT]], {{.*}}, ptr [[MIDDLE:%.+]])
; CHECK: call void @slice_rest(ptr [[MIDDLE]], {{.*}}, ptr [[REST:%.+]])
; CHECK: call void @slice_end(ptr [[REST]], {{.*}}, i1 true, ptr [[END:%.+]])
; CHECK: call i64 @slice_length(ptr [[END]], i32 0)

; Eight bytes at a time are tested for their high bits.
; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-DAG: and i64 %{{.+}}, -9187201950435737472
; OPT-DAG: call i64 @DirectFunctionCall3Coll({{.*}}@text_substr,
; OPT-DAG: call i64 @DirectFunctionCall2Coll({{.*}}@text_substr_no_len,
; OPT-DAG: call i64 @DirectFunctionCall2Coll({{.*}}@text_right,

; WHOLE-LABEL: define {{.*}}@specjit_projection(

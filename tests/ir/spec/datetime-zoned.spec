; A zone's offset comes from a table, which the library fills, and the row goes back if the session
; has changed its zone. No timestamp is taken apart by the server.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} > %t.ll
; RUN: FileCheck %s --check-prefix=OPT < %t.ll
; RUN: FileCheck %s --check-prefix=WHOLE < %t.ll %{no-fmgr} %{in-place} \
; RUN:   --implicit-check-not='{{@(timestamp|pg_localtime|Determine|specjit_text_datum)}}'

(kernel kind=qual
  (require
    (text_like binding=0 prefix=yes middles=no suffix=no
      (timestamp_format binding=1
        (timestamp_add_zoned binding=2 subtract=no
          (timestamp_bin
            (constant binding=3)
            (timestamp_of_epoch (as_float precision=float8 (constant binding=4)))
            (as_int width=int8 (constant binding=5)))
          (constant binding=6))))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call i1 @timestamp_of_epoch(
; CHECK: call i1 @timestamp_bin(i64 %binding3,
; CHECK: [[ADDED:%.+]] = call i1 @timestamp_add_zoned(i64 %{{.+}}, i64 %binding6, i64 %binding2, i1 false,
; CHECK-NEXT: br i1 [[ADDED]], label %{{.+}}, label %hand.back
; CHECK: call i1 @timestamp_format(i64 %{{.+}}, i64 %binding1, ptr [[TEXT:%.+]])
; CHECK: call i1 @text_like(ptr [[TEXT]],

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-DAG: {{[al]shr}} i64 %{{.+}}, 42
; OPT-DAG: load ptr, ptr @session_timezone
; OPT-DAG: call i32 @specjit_zone_offset(
; OPT-DAG: call {{.*}}@specjit_format_timestamp(

; WHOLE-LABEL: define {{.*}}@specjit_qual(

; date_trunc of a timestamptz: to local time, truncate, and back. Nothing of the server's is called,
; and the library only for a time that the zone's table lacks.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} --implicit-check-not='{{call [^@]*@[^l]}}'

(kernel kind=projection
  (assign attno=1 read_only=no
    (int_datum
      (timestamp_shift binding=1 subtract=yes
        (timestamp_truncate unit=month
          (timestamp_shift binding=1 subtract=no (as_int width=int8 (constant binding=0))))))))

; CHECK: [[LOCAL:%.+]] = call i1 @timestamp_shift({{.*}}, i1 false,
; CHECK-NEXT: br i1 [[LOCAL]], label %{{.+}}, label %hand.back
; CHECK: [[OK:%.+]] = call i1 @timestamp_truncate({{.*}}, i32 2,
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back
; CHECK: call i1 @timestamp_shift({{.*}}, i1 true,

; The zone can change during a query, so it is checked for each row.
; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: load ptr, ptr @session_timezone
; OPT-COUNT-2: call i32 @specjit_zone_offset(

; Dates and timestamps are integers, and a day's length is a constant.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{@(date|timestamp|j2date)}}'

(kernel kind=projection
  (input slot=scan format=deformed binding=0)
  (assign attno=1 read_only=no
    (int_datum
      (date_add_days subtract=no
        (as_int width=int4 (column slot=scan attno=1))
        (as_int width=int4 (column slot=scan attno=2)))))
  (assign attno=2 read_only=no
    (int_datum
      (date_difference
        (as_int width=int4 (column slot=scan attno=1))
        (as_int width=int4 (column slot=scan attno=2)))))
  (assign attno=3 read_only=no
    (int_datum
      (date_to_timestamp (as_int width=int4 (column slot=scan attno=1)))))
  (assign attno=4 read_only=no
    (int_datum
      (timestamp_to_date (as_int width=int8 (column slot=scan attno=3)))))
  (assign attno=5 read_only=no
    (int_datum
      (timestamp_add subtract=yes
        (as_int width=int8 (column slot=scan attno=3))
        (constant binding=1))))
  (assign attno=6 read_only=no
    (timestamp_difference
      (as_int width=int8 (column slot=scan attno=3))
      (as_int width=int8 (column slot=scan attno=4)))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call {{.*}}@date_add_days(
; CHECK: call {{.*}}@date_difference(
; CHECK: call {{.*}}@date_to_timestamp(
; CHECK: call {{.*}}@timestamp_to_date(
; CHECK: call {{.*}}@timestamp_add(
; CHECK: call {{.*}}@timestamp_difference(

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT: mul {{.*}}i64 %{{.+}}, 86400000000

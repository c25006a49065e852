; extract gives a scaled integer, so comparing it makes no numeric. The unit is folded away.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place}

(kernel kind=qual
  (require
    (fixed_compare test=lt wide=no
      (microseconds_to_fixed (timestamp_field unit=second (as_int width=int8 (constant binding=0))))
      (fixed_constant binding=1 scale=6 wide=no))))

; CHECK: [[OK:%.+]] = call i1 @timestamp_field({{.*}}, i32 7,
; CHECK-NEXT: br i1 [[OK]], label %{{.+}}, label %hand.back
; CHECK: call void @microseconds_to_fixed(
; CHECK: call i1 @fixed_compare(

; 146097 days are 400 years: seconds need no calendar.
; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-NOT: {{@timestamp|146097}}
; OPT: rem i64 {{.*}}, 60000000
; OPT-NOT: {{@timestamp|146097}}
; OPT: ret i32

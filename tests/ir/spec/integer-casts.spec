; Casts among integers, booleans and OIDs call nothing.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=projection
  (input slot=scan format=deformed binding=0)
  (assign attno=1 read_only=no
    (int_datum
      (int_cast width=int2 (as_int width=int8 (column slot=scan attno=1)))))
  (assign attno=2 read_only=no
    (int_datum
      (bool_to_int
        (bool_not (as_bool (column slot=scan attno=2))))))
  (assign attno=3 read_only=no
    (bool_datum
      (int_to_bool (as_oid (column slot=scan attno=3))))))

; CHECK-LABEL: define {{.*}}@specjit_projection(
; CHECK: call {{.*}}@as_int(
; CHECK: call {{.*}}@int_cast(
; CHECK: call {{.*}}@as_bool(
; CHECK: call {{.*}}@bool_not(
; CHECK: call {{.*}}@bool_to_int(
; CHECK: call {{.*}}@as_oid(
; CHECK: call {{.*}}@int_to_bool(
; CHECK: call {{.*}}@bool_datum(

; OPT-LABEL: define {{.*}}@specjit_projection(
; OPT-NOT: call {{.*}}@{{int_|bool_|as_}}
; OPT: ret i32

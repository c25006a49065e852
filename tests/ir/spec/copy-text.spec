; Each field calls only its own encoder, and one that cannot need escaping is not scanned.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} \
; RUN:   --implicit-check-not='{{call .*@specjit_(escape_field|encode_(numeric|array|float))}}'

(kernel kind=copy
  (input slot=outer format=deformed binding=0)
  (field binding=1 as=int4 binary=no escaped=no (column slot=outer attno=1))
  (field binding=2 as=text binary=no escaped=yes (column slot=outer attno=2))
  (evaluate (send_row binding=3)))

; CHECK: call void @field({{.*}}, i1 false, i1 false)
; CHECK: call void @field({{.*}}, i1 false, i1 true)
; CHECK: call {{.*}}@send_row(

; OPT-LABEL: define {{.*}}@specjit_copy(
; OPT: call {{.*}}@pg_ltoa(
; OPT: call {{.*}}@specjit_encode_string(
; OPT: call {{.*}}@specjit_escape_field(
; The only indirect call is the one that sends the row.
; OPT: call void %{{[0-9]+}}(ptr noundef %{{[0-9]+}})

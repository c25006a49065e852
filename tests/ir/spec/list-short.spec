; A short list is a few comparisons, with no loop and no look at an array's header.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} --implicit-check-not='mul i64' --implicit-check-not=@specjit_list

(kernel kind=qual
  (input slot=scan format=deformed binding=0)
  (require
    (int_in_list binding=1 size=4 (as_int width=int8 (column slot=scan attno=1)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: call void @int_in_list(i64 %{{.+}}, i64 %binding1, i32 4,

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-COUNT-4: icmp {{eq|ne}} i64
; OPT-NOT: icmp {{eq|ne}} i64
; OPT: ret i32

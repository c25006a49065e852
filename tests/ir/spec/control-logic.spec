; AND and OR stop at the operand that decides them.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=qual
  (input slot=scan format=deformed binding=0)
  (require
    (or
      (and
        (as_bool (column slot=scan attno=1))
        (is_null (column slot=scan attno=2)))
      (as_bool (column slot=scan attno=3)))))

; CHECK-LABEL: define {{.*}}@specjit_qual(
; CHECK: br i1 %{{.+}}, label %and.next, label %and.done
; CHECK: {{^}}and.done:
; CHECK: br i1 %{{.+}}, label %or.next, label %or.done
; CHECK: {{^}}or.next:
; CHECK: call {{.*}}@as_bool(
; CHECK: {{^}}or.done:

; OPT-LABEL: define {{.*}}@specjit_qual(
; OPT-NOT: alloca
; OPT: ret i32

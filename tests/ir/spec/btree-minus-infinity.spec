; An inner page's first item is minus infinity. The search starts after it, so the loop reads
; neither the page's flags nor a tuple's attribute count: its only 16-bit load is of t_info.
; RUN: %{opt} | FileCheck %s

(kernel kind=search
  (search backward=no
    (bound strict=yes
      (key number=0 order=int length=4 align=4 byval=yes descending=no nulls_first=no))
    (bound strict=no
      (key number=0 order=edge length=4 align=4 byval=yes descending=no nulls_first=no))))

; CHECK-LABEL: define {{.*}}@specjit_search(
; CHECK: {{^}}[[LOOP:for\.body[.a-z0-9]*\.i]]:{{.*[[:space:]].*}}first.addr{{.*}} = phi
; CHECK-NOT: load i16
; CHECK: %[[INFO:t_info.*]] = getelementptr {{.*}}, i64 6
; CHECK-NEXT: load i16, ptr %[[INFO]]
; CHECK-NOT: load i16
; CHECK: br i1 {{.*}}label %[[LOOP]]{{,|$}}

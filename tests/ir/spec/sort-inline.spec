; Keys are compared in turn until one differs. These orders need no call and never hand back.
; RUN: %{llvm} | FileCheck %s --implicit-check-not=hand.back
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr}

(kernel kind=compare
  (input slot=outer format=tuple binding=0
    (attributes count=2 length=4 align=4 byval=yes default=no)
    (attributes count=1 length=8 align=8 byval=yes default=no)
    (attributes count=1 length=16 align=1 byval=no default=no))
  (input slot=inner format=tuple binding=1
    (attributes count=2 length=4 align=4 byval=yes default=no)
    (attributes count=1 length=8 align=8 byval=yes default=no)
    (attributes count=1 length=16 align=1 byval=no default=no))
  (order binding=2 number=1 order=int length=4 (column slot=outer attno=1) (column slot=inner attno=1))
  (order binding=2 number=2 order=oid length=4 (column slot=outer attno=2) (column slot=inner attno=2))
  (order binding=2 number=3 order=float length=8 (column slot=outer attno=3) (column slot=inner attno=3))
  (order binding=2 number=4 order=uuid length=16 (column slot=outer attno=4) (column slot=inner attno=4)))

; CHECK-LABEL: define {{.*}}@specjit_compare(
; CHECK: [[TIES:%.+]] = call i1 @sort_ties({{.*}}, i32 1, i32 0, i32 4)
; CHECK-NEXT: br i1 [[TIES]], label %{{.+}}, label %row.next
; CHECK: call i1 @sort_ties({{.*}}, i32 2, i32 1, i32 4)
; CHECK: call i1 @sort_ties({{.*}}, i32 3, i32 2, i32 8)
; CHECK: call i1 @sort_ties({{.*}}, i32 4, i32 3, i32 16)

; OPT-LABEL: define {{.*}}@specjit_compare(
; OPT-NOT: call {{.*}} {{%[^ ]+}}(
; OPT-NOT: @{{sort_|nocachegetattr|slot_}}

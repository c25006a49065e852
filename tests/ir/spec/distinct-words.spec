; A set of words is probed and filled in the page's loop. Only growing it and sorting are calls.
; RUN: %{llvm} | FileCheck %s
; RUN: %{opt} | FileCheck %s --check-prefix=OPT %{no-fmgr} %{in-place} --implicit-check-not=@distinct_

(kernel kind=aggregate
  (input slot=scan format=page binding=0
    (attributes count=1 length=4 align=4 byval=yes default=no))
  (aggregate fallback=return
    (transition number=0
      (distinct_words binding=1 member=int4 counts=yes (column slot=scan attno=1) (bool value=false)))))

; CHECK-LABEL: define {{.*}}@specjit_aggregate(
; CHECK: {{^}}row:
; CHECK: call {{.*}}@distinct_words_advance({{.*}}, i32 1, i1 true)

; OPT-LABEL: define {{.*}}@specjit_aggregate(
; OPT-DAG: call void @llvm.prefetch
; OPT-DAG: call {{.*}}@specjit_set_add(
; OPT-DAG: call {{.*}}@specjit_sort_value(

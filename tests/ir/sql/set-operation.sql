-- Each side of an EXCEPT finds its rows' groups in the scan's kernel, and counts them for that side.
-- RUN: %{sql} -v stage=spec | FileCheck %s --check-prefix=SPEC \
-- RUN:   --implicit-check-not='{{\((call|advance|interpret|form|assign) }}'
-- RUN: %{sql} -v stage=llvm-opt | FileCheck %s --check-prefix=OPT %{in-place} \
-- RUN:   --implicit-check-not='{{@(hash_bytes|slot_|ExecStore|LookupTupleHashEntry|.*FunctionCall)}}'

create table l (k int4);
create table r (k int4);
set enable_sort = off;

select ir from specjit.ir('select k from l except select k from r', :'stage')
where ir ~ '^; Seq Scan';

-- SPEC-LABEL: ; Seq Scan on l: scan+aggregate, kernel
-- SPEC: ; aggregate: SetOp
-- SPEC: (find_group binding={{[0-9]+}} count=1 sets=1 makes=yes
-- SPEC-COUNT-2: (count (flag binding=
-- SPEC-NEXT: (consume emits=no)
-- SPEC-LABEL: ; Seq Scan on r: scan+aggregate, kernel
-- SPEC: ; aggregate: SetOp
-- SPEC: (find_group binding={{[0-9]+}} count=1 sets=1 makes=yes
-- SPEC-COUNT-2: (count (flag binding=
-- SPEC-NEXT: (consume emits=no)

-- OPT: define {{.*}}@specjit_aggregate(
-- OPT: call ptr @specjit_group_missed(
-- OPT: define {{.*}}@specjit_aggregate(
-- OPT: call ptr @specjit_group_missed(

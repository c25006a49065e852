-- A hashed aggregate with many groups is two kernels: one fills the table, and one finishes each
-- group. HAVING tests a numeric sum without making a numeric.
-- RUN: %{sql} -v stage=spec | FileCheck %s --check-prefix=SPEC \
-- RUN:   --implicit-check-not='{{\((call|advance|interpret|aggregate_result|fixed_pack) }}'
-- RUN: %{sql} -v stage=llvm-opt | FileCheck %s --check-prefix=OPT %{in-place} \
-- RUN:   --implicit-check-not='{{@(specjit_fixed_pack|LookupTupleHashEntry|.*FunctionCall)}}'

create table t (k int4, n numeric(10, 2), f float8);
insert into t select i, i, i from generate_series(1, 20000) i;
analyze t;
set enable_sort = off;

select ir from specjit.ir(
    'select k, count(*), avg(f) from t group by k having sum(n) > 10', :'stage')
where ir ~ '^[^\n]*: (finish|scan\+aggregate),';

-- SPEC-LABEL: ; HashAggregate: finish, kernel
-- SPEC: (kernel kind=finish
-- SPEC: (evaluate (finished_aggregate binding=[[GROUP:[0-9]+]] number=1))
-- SPEC: (require
-- SPEC-NEXT: (fixed_compare test=gt wide=yes (state_total binding=[[GROUP]] number=2 scale=2)
-- SPEC: (assign attno=2 read_only=no (state_value binding=[[GROUP]] number=0))
-- SPEC-NEXT: (assign attno=3 read_only=no (finished_aggregate binding=[[GROUP]] number=1))
-- SPEC-NEXT: (consume emits=yes)
-- SPEC-LABEL: ; Seq Scan on t: scan+aggregate, kernel
-- SPEC: (look_ahead
-- SPEC: (find_group binding={{[0-9]+}} count=1 sets=1 makes=yes
-- SPEC: (count_row
-- SPEC: (float_average
-- SPEC: (fixed_sum scale=2

-- OPT-LABEL: define {{.*}}@specjit_finish(
-- OPT: call i64 @specjit_finish_aggregate(
-- OPT-NOT: call i64 @specjit_finish_aggregate(
-- OPT-LABEL: define {{.*}}@specjit_aggregate(
-- OPT: call ptr @specjit_group_missed(

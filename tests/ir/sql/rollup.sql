-- A rollup's sets, the empty one included, share one search and one copy of each transition.
-- RUN: %{sql} -v stage=spec | FileCheck %s --check-prefix=SPEC \
-- RUN:   --implicit-check-not='{{\((call|advance|interpret|look_ahead|find_group|int_sum) }}'
-- RUN: %{sql} -v stage=llvm | FileCheck %s --check-prefix=LLVM \
-- RUN:   --implicit-check-not='{{call .*@(group_hash_word|group_hash_bytes|int_sum_advance)\(}}'

create table t (a int4, b text, v int4);
insert into t select i % 10, i % 7, i from generate_series(1, 2000) i;
analyze t;
set enable_sort = off;

select ir from specjit.ir('select a, b, sum(v) from t group by rollup (a, b)', :'stage')
where ir ~ '^; Seq Scan on t';

-- SPEC-LABEL: ; Seq Scan on t: scan+aggregate, kernel
-- SPEC: ; aggregate: MixedAggregate
-- SPEC: (find_group binding=[[TABLE:[0-9]+]] count=2 sets=3 makes=yes
-- SPEC: (key_is_in_set binding=[[TABLE]] number=0)
-- SPEC: (key_is_in_set binding=[[TABLE]] number=1)
-- SPEC: (int_sum (as_int

-- Each key is hashed before the loop over the sets.
-- LLVM-LABEL: define {{.*}}@specjit_aggregate(
-- LLVM: call i64 @group_hash_word(
-- LLVM: call i1 @group_hash_bytes(
-- LLVM: {{^}}set:
-- LLVM: {{^}}each.set:
-- LLVM: call void @int_sum_advance(

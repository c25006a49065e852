-- Which kernel a sequential scan gets, alone and under an aggregate.
-- RUN: %{sql} | FileCheck %s

create table t (k int4, s text, u uuid, n numeric(10, 2), f float8);

\echo alone
select specjit.ir('select k + 1 from t where f > 0', 'spec');
-- CHECK-LABEL: {{^}}alone
-- CHECK-NEXT: ; Seq Scan on t: scan, kernel
-- CHECK-NEXT: ; heap: Seq Scan on t
-- CHECK-NEXT: ; emit: Seq Scan on t
-- CHECK-NEXT: (kernel kind=scan
-- CHECK-NEXT: (input slot=scan format=page
-- CHECK: (require
-- CHECK: (assign attno=1
-- CHECK-NOT: (kernel

\echo plain
select specjit.ir('select sum(k), avg(f), bit_or(k) from t where k > 0', 'spec');
-- CHECK-LABEL: {{^}}plain
-- CHECK: ; Seq Scan on t: scan+aggregate, kernel
-- CHECK-NEXT: ; heap: Seq Scan on t
-- CHECK-NEXT: ; aggregate: Aggregate
-- CHECK-NEXT: (kernel kind=aggregate
-- CHECK: (require
-- CHECK-NOT: (find_group
-- CHECK: (int_sum
-- CHECK: (float_average
-- CHECK: (advance binding=

\echo grouped
set enable_sort = off;
select specjit.ir('select count(*) from t group by k, s, u, n, round(n)', 'spec');
-- CHECK-LABEL: {{^}}grouped
-- CHECK: ; Seq Scan on t: scan+aggregate, kernel
-- CHECK: (find_group binding={{[0-9]+}} count=5
-- CHECK: (group_hash_word binding={{[0-9]+}} number=0 length=4
-- CHECK: (group_hash_bytes binding={{[0-9]+}} number=1 of=text
-- CHECK: (group_hash_bytes binding={{[0-9]+}} number=2 of=uuid
-- CHECK-COUNT-2: (key_hash_numeric
-- CHECK: (kept length=4
-- CHECK: (kept length=-1
-- CHECK: (kept length=16
-- CHECK-COUNT-2: (kept length=-1

-- A new group's key would be evaluated twice.
\echo volatile key
select specjit.ir('select count(*) from t group by random()', 'spec');
-- CHECK-LABEL: {{^}}volatile key
-- CHECK-NOT: scan+aggregate
-- CHECK: ; Seq Scan on t: scan, kernel

\echo disabled
set specjit.enable_batching = off;
select specjit.ir('select sum(k) from t where k > 0', 'spec');
-- CHECK-LABEL: {{^}}disabled
-- CHECK-NOT: format=page
-- CHECK: ; Seq Scan on t: qual, kernel
-- CHECK-NOT: format=page

-- A scan, two joins and an aggregate are one kernel, which forms no row and fills no slot.
-- RUN: %{sql} -v stage=spec | FileCheck %s --check-prefix=SPEC \
-- RUN:   --implicit-check-not='{{\((kernel|call|advance|interpret|form|assign) }}'
-- RUN: %{sql} -v stage=llvm-opt | FileCheck %s --check-prefix=OPT %{in-place} \
-- RUN:   --implicit-check-not='{{@(hash_bytes|slot_|ExecStore|ExecScanHashBucket|.*FunctionCall)}}'

create table fact (a int4, b int4, n numeric(10, 2));
create table near (a int4 primary key, x int4);
create table far (b int4 primary key, y int4);
insert into fact select i % 1000, i % 100, i from generate_series(1, 20000) i;
insert into near select i, i from generate_series(0, 999) i;
insert into far select i, i from generate_series(0, 99) i;
analyze fact, near, far;
set join_collapse_limit = 1;
set enable_nestloop = off;
set enable_mergejoin = off;
set enable_sort = off;

select ir from specjit.ir(
    'select x, sum(n) from fact join near using (a) join far using (b) group by x', :'stage')
where ir ~ '^; Seq Scan on fact';

-- SPEC: ; heap: Seq Scan on fact
-- SPEC-NEXT: ; probe: Hash Join
-- SPEC-NEXT: ; probe: Hash Join
-- SPEC-NEXT: ; aggregate: HashAggregate
-- SPEC-NEXT: (kernel kind=aggregate
-- SPEC-NEXT: (input slot=scan format=page
-- SPEC: (probe binding={{[0-9]+}} slot=[[NEAR:[0-9]+]] matches=first yields=matched
-- SPEC: (probe binding={{[0-9]+}} slot={{[0-9]+}} matches=first yields=matched
-- SPEC: (find_group
-- SPEC: (kept length=4
-- SPEC-NEXT: (column slot=[[NEAR]]
-- SPEC: (fixed_sum scale=2 {{.*}}(column slot=scan attno=3)
-- SPEC-NEXT: (consume emits=no)

-- OPT-LABEL: define {{.*}}@specjit_aggregate(
-- OPT: call ptr @specjit_group_missed(

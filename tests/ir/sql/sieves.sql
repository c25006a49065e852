-- Where a join's sieve is placed.
-- RUN: %{sql} | FileCheck %s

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
prepare kernel as select ir from specjit.ir($1, 'spec') where ir ~ '^; Seq Scan on fact';

-- A row that the upper join will drop is not probed in the lower one.
\echo selective
execute kernel('select sum(x) from fact join near using (a) join far using (b) where y < 5');
-- CHECK-LABEL: {{^}}selective
-- CHECK-NOT: (probe
-- CHECK: (sieve binding=[[LOWER:[0-9]+]]
-- CHECK-NOT: (probe
-- CHECK: (sieve binding=[[UPPER:[0-9]+]]
-- CHECK: (probe binding=[[LOWER]] slot=3
-- CHECK-NOT: (sieve
-- CHECK: (probe binding=[[UPPER]] slot=4

\echo key from the lower join
execute kernel('select sum(n) from fact join near using (a) join far on far.b = x where y < 5');
-- CHECK-LABEL: {{^}}key from the lower join
-- CHECK: (probe binding={{[0-9]+}} slot=3
-- CHECK: (sieve binding=[[UPPER:[0-9]+]]
-- CHECK: (probe binding=[[UPPER]] slot=4

-- The server would raise the error even for a row that the upper join drops.
\echo filter that can fail
execute kernel('select sum(x) from fact join near on fact.a = near.a and x / fact.b > 0
                join far on fact.b = far.b where y < 5');
-- CHECK-LABEL: {{^}}filter that can fail
-- CHECK: (int_divide
-- CHECK: (sieve binding=[[UPPER:[0-9]+]]
-- CHECK: (probe binding=[[UPPER]] slot=4

\echo left join
execute kernel('select sum(x) from fact left join near using (a)');
-- CHECK-LABEL: {{^}}left join
-- CHECK-NOT: (sieve
-- CHECK: (probe {{.*}} yields=both

-- A node that only passes rows on adds nothing to a kernel, which is then the same in the cache.
-- RUN: %{sql} | FileCheck %s

create table t (a int4, b int4);
create table u (a int4, b int4);
create view v as select b, a from t offset 0;
prepare kernel as select ir from specjit.ir($1, 'spec') where ir ~ '^; Seq Scan';

\echo table
execute kernel('select sum(a) from t');
-- CHECK-LABEL: {{^}}table
-- CHECK-NEXT: ; Seq Scan on t: scan+aggregate, kernel [[KEY:[0-9a-f-]+]]

\echo result
execute kernel('select sum(a) from t where now() is not null');
-- CHECK: {{^}}result
-- CHECK-NEXT: ; Seq Scan on t: scan+aggregate, kernel [[KEY]]
-- CHECK-NEXT: ; heap:
-- CHECK-NEXT: ; project: Result

-- Scans that have one layout share a pipeline.
\echo union all
execute kernel('select sum(a) from (select a from t union all select a from u) s');
-- CHECK: {{^}}union all
-- CHECK-NEXT: ; Seq Scan on t: scan+aggregate, kernel [[KEY]]
-- CHECK-NEXT: ; heap: Seq Scan on t
-- CHECK-NEXT: ; heap: Seq Scan on u
-- CHECK-NEXT: ; append:
-- CHECK-NOT: ; Seq Scan

-- The planner keeps the view's Subquery Scan here, since it has a column to leave out.
\echo view
execute kernel('select sum(a) from (select a from v union all select a from u) s');
-- CHECK: {{^}}view
-- CHECK-NEXT: ; Seq Scan on t: scan+aggregate, kernel [[KEY]]
-- CHECK-NEXT: ; heap:
-- CHECK-NEXT: ; project: Subquery Scan

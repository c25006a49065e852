-- Every kind of source gives its kernel rows in one form, so tables and indexes share kernels.
-- RUN: %{sql} | FileCheck %s

create table t (a int4, b int4);
create index on t (a, b);
set enable_seqscan = off;
prepare kernel as select ir from specjit.ir($1, 'spec') where ir ~ 'aggregate: ';

\echo index only
set enable_bitmapscan = off;
execute kernel('select sum(b) from t where a > 5');
-- CHECK-LABEL: {{^}}index only
-- CHECK-NEXT: ; Index Only Scan on t: scan+aggregate, kernel [[KEY:[0-9a-f-]+]]
-- CHECK-NEXT: ; index:
-- CHECK: format=page
-- CHECK-NOT: int_compare
-- CHECK: (int_sum

\echo plain
set enable_indexonlyscan = off;
execute kernel('select sum(b) from t where a > 5');
-- CHECK: {{^}}plain
-- CHECK-NEXT: ; Index Scan on t: scan+aggregate, kernel [[KEY]]
-- CHECK-NEXT: ; index:

\echo bitmap
set enable_bitmapscan = on;
set enable_indexscan = off;
execute kernel('select sum(b) from t where a > 5');
-- CHECK: {{^}}bitmap
-- CHECK-NEXT: ; Bitmap Heap Scan on t: scan+aggregate, kernel [[KEY]]
-- CHECK-NEXT: ; bitmap:

\echo material
reset enable_seqscan;
set enable_indexscan = off;
set enable_bitmapscan = off;
select ir from specjit.ir('select sum(x.b) from t x join t y on x.a + y.a = 3', 'spec') where ir ~ 'material: ';
-- CHECK: {{^}}material
-- CHECK: ; material: Materialize
-- CHECK-NEXT: ; loop: Nested Loop
-- CHECK-NEXT: ; aggregate:
-- CHECK: format=page
-- CHECK: (held_column

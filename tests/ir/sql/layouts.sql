-- A table's layout reaches the kernel.
-- RUN: %{sql} | FileCheck %s

create table t (a int2, gone int8, b int4 not null, unused text);
alter table t drop gone;

-- A dropped column still takes its room, and NOT NULL does not remove the sparse path.
select specjit.ir('select from t where b > 0', 'llvm');
-- CHECK-LABEL: ; Seq Scan on t: scan
-- CHECK: {{^}}dense:
-- CHECK-NEXT: @deform_fetch(ptr %data, i64 16, i32 4, i1 true)
-- CHECK-NOT: call
-- CHECK: {{^}}not.dense:
-- CHECK: {{^}}present3:

select format('create table wide (%s)', string_agg(format('c%s text', i), ', '))
from generate_series(1, 1600) i \gexec
select specjit.ir('select from wide where c1600 is null');
-- CHECK-LABEL: ; Seq Scan on wide: scan
-- CHECK: call i64 @specjit_skip_attributes(

set jit_tuple_deforming = off;
select specjit.ir('select from t where b > 0', 'spec');
-- CHECK-LABEL: ; Seq Scan on t: qual
-- CHECK: (input slot=scan format=deformed

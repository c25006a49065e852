-- What lowering leaves to the server, and when that needs a guard.
-- RUN: %{sql} | FileCheck %s

create table t (i int4, s text);

\echo repeatable
select specjit.ir('select reverse(s), i + 1 from t', 'spec');
-- CHECK-LABEL: {{^}}repeatable
-- CHECK: (call binding={{[0-9]+}} strict=yes tracked=no repeatable=yes
-- CHECK-NOT: (guard
-- CHECK: (int_add

\echo volatile
select specjit.ir('select random(), i + 1 from t', 'spec');
-- CHECK-LABEL: {{^}}volatile
-- CHECK: (call binding={{[0-9]+}} strict=yes tracked=no repeatable=no)
-- CHECK: (guard binding=
-- CHECK: (int_add

-- A page's kernel has no slot to fill.
\echo subtree of a page
select specjit.ir('select array[i], s is null from t', 'spec');
-- CHECK-LABEL: {{^}}subtree of a page
-- CHECK-NOT: (fill
-- CHECK: (interpret binding=

\echo subtree of a row
set specjit.enable_batching = off;
select specjit.ir('select array[i], s is null from t', 'spec');
-- CHECK-LABEL: {{^}}subtree of a row
-- CHECK: (fill slot=scan)
-- CHECK: (interpret binding=

-- A Sort in the plan can serve only one of these orders, so the Agg node must sort for the other.
\echo deforming
select specjit.ir('select array_agg(s order by i), array_agg(i order by s) from t', 'spec');
-- CHECK-LABEL: {{^}}deforming
-- CHECK: (kernel kind=deform
-- CHECK: (fill slot=outer))

-- No literal or default is in a spec, so other values share the kernel and no data reaches the disk.
-- RUN: %{sql} > %t.out
-- RUN: FileCheck %s < %t.out
-- RUN: FileCheck %s --check-prefix=WHOLE < %t.out --implicit-check-not='{{31337|secret}}'

create table t (i int4, n numeric(12, 2), s text);
insert into t values (1, 1, 'a');
alter table t add d int4 default 31337;
\set first 'select from t where i in (31337, 2, 3) and n > 31337.5 and s = ''secret'' and d < 31337'
\set second 'select from t where i in (4, 5, 6, 7) and n > 8 and s = ''other'' and d < 9'

select regexp_replace(ir, 'kernel [-0-9a-f]{25}', '') from specjit.ir(:'first', 'spec');
-- CHECK: (attributes count=1 length=4 align=4 byval=yes default=yes)
-- CHECK-DAG: (int_in_list binding={{[0-9]+}} size=4
-- CHECK-DAG: (fixed_constant binding=
-- CHECK-DAG: (text_equal of=text

select 'same kernel', array(select specjit.ir(:'first', 'spec')) = array(select specjit.ir(:'second', 'spec'));
-- CHECK: same kernel|t
-- WHOLE: same kernel

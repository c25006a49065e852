-- The server's scalar operators and aggregates become templates, and none is left as a call.
-- RUN: %{sql} | FileCheck %s --implicit-check-not='{{\((call|advance|interpret) }}'

create table t (s int2, i int4, l int8, f float8, d date, ts timestamp, c char(3), u uuid);

select specjit.ir($$
    select s + l, f * i, d + i, ts - interval '1 month', c = 'abc', u < u, nullif(i, s),
           i is distinct from l, case i when 1 then f end, l in (1, 2, 3, 4, 5, 6, 7, 8, 9)
    from t$$, 'spec');
-- CHECK-LABEL: ; Seq Scan on t: scan
-- CHECK: (int_add width=int8
-- CHECK: (float_multiply precision=float8
-- CHECK: (date_add_days subtract=no
-- CHECK: (timestamp_add subtract=yes
-- CHECK: (text_equal of=bpchar
-- CHECK: (uuid_compare test=lt
-- CHECK: (null type=
-- CHECK: (coalesce
-- CHECK: (case
-- CHECK: (int_in_list binding={{[0-9]+}} size=0

select specjit.ir('select count(*), sum(i), avg(s), max(d), sum(f), avg(f), min(f), sum(l) from t', 'spec');
-- CHECK-LABEL: ; Aggregate: transition
-- CHECK: (count
-- CHECK: (int_sum
-- CHECK: (int_average
-- CHECK: (int_extreme keep=greatest
-- CHECK: (float_sum
-- CHECK: (float_average
-- CHECK: (float_extreme keep=least
-- CHECK: (fixed_sum scale=0

-- A dashboard's query calls none of the server's functions, and none of its literals is in a spec.
-- RUN: %{sql} > %t.out
-- RUN: FileCheck %s < %t.out
-- RUN: FileCheck %s --check-prefix=WHOLE < %t.out \
-- RUN:   --implicit-check-not='{{\((call|interpret|guard|advance) |secret|31337|Tokyo|London}}'

create table events (at timestamptz, agent text, path text, body jsonb, amount numeric(12, 2), n int4);
set timezone = 'Europe/London';
set enable_sort = off;

select $$
    select date_trunc('day', at at time zone 'Asia/Tokyo'), sum(amount / greatest(n, 31337))
    from events
    where agent ilike '%secret%' and path ~ '^/secret/[0-9]+' and body ->> 'secret' = 'secret'
    group by 1$$ as first \gset
select replace(replace(replace(:'first', 'secret', 'other'), '31337', '1'), 'Asia/Tokyo', 'America/Lima')
    as second \gset

select regexp_replace(ir, 'kernel [-0-9a-f]{25}', '') from specjit.ir(:'first', 'spec');
-- CHECK-DAG: (text_like_loosely binding={{[0-9]+}} prefix=no middles=yes suffix=no
-- CHECK-DAG: (text_matches binding=
-- CHECK-DAG: (slice_compare test=eq
-- CHECK-DAG: (jsonb_text
-- CHECK-DAG: (timestamp_truncate unit=day
-- CHECK-DAG: (timestamp_shift binding={{[0-9]+}} subtract=no
-- CHECK-DAG: (fixed_divide
-- CHECK-DAG: (int_compare

select 'same kernel', array(select specjit.ir(:'first', 'spec')) = array(select specjit.ir(:'second', 'spec'));
-- CHECK: same kernel|t
-- WHOLE: same kernel

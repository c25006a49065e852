-- date_trunc and extract are inline, and for a timestamptz in any zone.
-- RUN: %{sql} | FileCheck %s

create table t (d date, ts timestamp, tz timestamptz);
set timezone = 'Europe/London';

\echo local
select specjit.ir($$
    select date_trunc('Month', ts), extract(year from d), extract(epoch from tz), date_part('dow', ts)
    from t$$, 'spec');
-- CHECK-LABEL: {{^}}local
-- CHECK: (timestamp_truncate unit=month
-- CHECK: (timestamp_field unit=year
-- CHECK: (microseconds_to_fixed
-- CHECK: (timestamp_field unit=epoch
-- CHECK: (int_to_float
-- CHECK: (timestamp_field unit=dow

\set zoned 'select date_trunc(''day'', tz), extract(hour from tz), tz < d from t'
\echo changing offset
select specjit.ir(:'zoned', 'spec');
-- CHECK-LABEL: {{^}}changing offset
-- CHECK: (timestamp_shift binding={{[0-9]+}} subtract=yes
-- CHECK: (timestamp_truncate unit=day
-- CHECK: (timestamp_shift binding={{[0-9]+}} subtract=no
-- CHECK: (timestamp_field unit=hour
-- CHECK: (int_compare test=lt
-- CHECK-NOT: (call

\echo fixed offset
set timezone = 'UTC';
select specjit.ir(:'zoned', 'spec');
-- CHECK-LABEL: {{^}}fixed offset
-- CHECK: (timestamp_shift binding={{[0-9]+}} subtract=yes
-- CHECK: (timestamp_truncate unit=day
-- CHECK: (timestamp_shift binding={{[0-9]+}} subtract=no
-- CHECK: (timestamp_field unit=hour
-- CHECK: (int_compare test=lt
-- CHECK-NOT: (call

\echo other units
select specjit.ir($$select date_trunc('decade', ts), extract(isoyear from d) from t$$, 'spec');
-- CHECK-LABEL: {{^}}other units
-- CHECK-COUNT-2: (call binding=
